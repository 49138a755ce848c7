package dev.switchback.drill;

import static java.util.Objects.requireNonNull;

import dev.switchback.Refusal;
import dev.switchback.launch.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.exceptions.JedisException;

/** A primary, two replicas and three Sentinels, set up as docs/deployment.md says. */
final class RedisGroup {
  private static final String MASTER = "drill";
  private static final int TIMEOUT_MS = 500;

  private final Map<Integer, Yard.Server> servers = new LinkedHashMap<>();
  private final List<Integer> sentinelPorts;

  RedisGroup(Yard yard) throws IOException {
    List<Integer> ports = Stream.generate(yard::freePort).limit(3).toList();
    sentinelPorts = Stream.generate(yard::freePort).limit(3).toList();
    int primary = ports.get(0);
    for (int port : ports) {
      List<String> settings =
          new ArrayList<>(
              List.of(
                  "save \"\"",
                  "appendonly yes",
                  "appendfsync always",
                  "maxmemory-policy noeviction",
                  "min-replicas-to-write 1",
                  "repl-backlog-size 64mb",
                  "repl-diskless-sync-delay 0"));
      if (port != primary) {
        settings.add("replicaof 127.0.0.1 " + primary);
      }
      servers.put(port, start(yard, "redis", port, settings));
    }
    for (int replica : ports.subList(1, ports.size())) {
      server(replica)
          .await("replicate", () -> replication(replica).contains("master_link_status:up"));
    }
    for (int port : sentinelPorts) {
      List<String> settings =
          List.of(
              "sentinel monitor %s 127.0.0.1 %d 2".formatted(MASTER, primary),
              "sentinel down-after-milliseconds %s 1500".formatted(MASTER),
              "sentinel failover-timeout %s 3000".formatted(MASTER));
      start(yard, "sentinel", port, settings, "--sentinel");
    }
  }

  private static Yard.Server start(
      Yard yard, String role, int port, List<String> settings, String... options)
      throws IOException {
    Path program =
        Programs.find("redis-server")
            .orElseThrow(
                () ->
                    new Refusal("the drill needs Redis; on Debian: apt-get install redis-server"));
    String name = role + "-" + port;
    Path folder = yard.folder(name);
    Path file = Files.write(folder.resolve("redis.conf"), settings);
    List<String> command = new ArrayList<>(List.of(program.toString(), file.toString()));
    command.addAll(List.of(options));
    command.addAll(List.of("--bind", "127.0.0.1", "--port", "" + port, "--dir", folder.toString()));
    return yard.start(name, List.of(), command);
  }

  Map<String, Object> settings() {
    List<String> nodes = sentinelPorts.stream().map(port -> "127.0.0.1:" + port).toList();
    return Map.of("sentinel", Map.of("master", MASTER, "nodes", nodes));
  }

  /** The one that the Sentinels name now. */
  Yard.Server primary() {
    try (Jedis sentinel = new Jedis("127.0.0.1", sentinelPorts.get(0))) {
      return server(Integer.parseInt(sentinel.sentinelGetMasterAddrByName(MASTER).get(1)));
    }
  }

  /** The primary runs on meanwhile. False while a failover is under way, or no replica is fit. */
  boolean failOver(int sentinelNumber) {
    try (Jedis sentinel =
        new Jedis("127.0.0.1", sentinelPorts.get(sentinelNumber % sentinelPorts.size()))) {
      sentinel.sentinelFailover(MASTER);
      return true;
    } catch (JedisException notNow) {
      return false;
    }
  }

  private Yard.Server server(int port) {
    return requireNonNull(servers.get(port));
  }

  private static String replication(int port) {
    try (Jedis redis = new Jedis("127.0.0.1", port, TIMEOUT_MS)) {
      return redis.info("replication");
    } catch (JedisException notYet) {
      return "";
    }
  }
}
