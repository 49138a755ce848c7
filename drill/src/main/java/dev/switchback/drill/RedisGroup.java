package dev.switchback.drill;

import dev.switchback.harness.RedisServer;
import dev.switchback.harness.Scratch;
import dev.switchback.harness.Sentinels;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.exceptions.JedisException;

/** A primary, two replicas and three Sentinels. */
final class RedisGroup implements BreakableRedis {
  private final List<RedisServer> servers = new ArrayList<>();
  private final Sentinels sentinels;

  RedisGroup(Scratch scratch) {
    List<String> settings =
        new ArrayList<>(
            List.of(
                "min-replicas-to-write 1", "repl-backlog-size 64mb", "repl-diskless-sync-delay 0"));
    RedisServer primary = RedisServer.startIn(scratch, settings.toArray(String[]::new));
    settings.add("replicaof 127.0.0.1 " + primary.port());
    while (servers.size() < 2) {
      servers.add(RedisServer.startIn(scratch, settings.toArray(String[]::new)));
    }
    sentinels = new Sentinels(scratch, primary.port(), servers);
    servers.add(primary);
  }

  @Override
  public Map<String, Object> settings() {
    List<String> nodes = sentinels.ports().stream().map(port -> "127.0.0.1:" + port).toList();
    return Map.of("sentinel", Map.of("master", Sentinels.MASTER, "nodes", nodes));
  }

  @Override
  public Optional<Runnable> inject(ScheduledFault.Kind kind, int number) {
    return switch (kind) {
      case RESTART_REDIS, FAIL_OVER_REDIS -> Optional.of(crash(primary()));
      case REPLACE_LIVE_REDIS -> failOver(number) ? Optional.of(() -> {}) : Optional.empty();
      default -> RedisFaults.inject(kind, primary());
    };
  }

  private static Runnable crash(RedisServer server) {
    server.kill();
    return server::restart;
  }

  /** The one that the Sentinels name now. */
  private RedisServer primary() {
    try (Jedis sentinel = sentinels.connect(0)) {
      int port = Integer.parseInt(sentinel.sentinelGetMasterAddrByName(Sentinels.MASTER).get(1));
      return servers.stream().filter(server -> server.port() == port).findFirst().orElseThrow();
    }
  }

  /** The primary runs on meanwhile. False while a failover is under way, or no replica is fit. */
  private boolean failOver(int sentinelNumber) {
    try (Jedis sentinel = sentinels.connect(sentinelNumber)) {
      sentinel.sentinelFailover(Sentinels.MASTER);
      return true;
    } catch (JedisException notNow) {
      return false;
    }
  }
}
