package dev.switchback.redis;

import dev.switchback.Background;
import dev.switchback.config.Address;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import redis.clients.jedis.CommandArguments;
import redis.clients.jedis.Connection;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.exceptions.JedisConnectionException;
import redis.clients.jedis.exceptions.JedisException;
import redis.clients.jedis.providers.ConnectionProvider;

/**
 * Connections to whichever Redis the Sentinels name as primary. They are asked every second: the
 * subscription that Jedis's own Sentinel client relies on never notices a link that goes quiet.
 */
final class SentinelPrimary implements ConnectionProvider {
  private static final Logger LOG = LoggerFactory.getLogger(SentinelPrimary.class);
  private static final Duration ASK_EVERY = Duration.ofSeconds(1);
  private static final Duration TIMEOUT = Duration.ofMillis(500);

  /** The states of a failover after its replica has been promoted. */
  private static final Set<String> PROMOTED = Set.of("reconf_slaves", "update_config");

  private final String master;
  private final List<Server> sentinels;
  private final Function<Address, Server> connect;
  private final ScheduledExecutorService asker =
      Executors.newSingleThreadScheduledExecutor(Background.threads("sentinels"));
  private volatile @Nullable Server primary;

  SentinelPrimary(RedisConfig.Sentinel config, Function<Address, Server> connect) {
    this.connect = connect;
    master = config.master();
    sentinels = config.nodes().stream().map(at -> Server.at(at, config.login(), TIMEOUT)).toList();
    long pause = ASK_EVERY.toMillis();
    var unused = asker.scheduleWithFixedDelay(this::follow, pause, pause, TimeUnit.MILLISECONDS);
  }

  @Override
  public Connection getConnection() {
    Server known = primary;
    return (known != null ? known : moveTo(askAll())).pool().getConnection();
  }

  @Override
  public Connection getConnection(CommandArguments command) {
    return getConnection();
  }

  private void follow() {
    try {
      moveTo(askAll());
    } catch (RuntimeException e) {
      LOG.debug("the last primary stays in use", e);
    }
  }

  private Address askAll() {
    List<Map<String, String>> answers = new ArrayList<>();
    String problem = "";
    for (Server sentinel : sentinels) {
      try (Jedis link = new Jedis(sentinel.pool().getConnection())) {
        answers.add(link.sentinelMaster(master));
      } catch (JedisException e) {
        problem = sentinel.address() + ": " + e.getMessage();
      }
    }
    if (answers.isEmpty()) {
      throw new JedisConnectionException(
          "no Sentinel names the primary " + master + "; " + problem);
    }
    return choose(answers);
  }

  /**
   * A Sentinel that was cut off still names the old primary, so the latest failover wins. The one
   * that runs a failover names the old primary with the new epoch from the promotion until it has
   * finished. The gateway follows the same rule: see gateway-lua/spec/cases/sentinels.json.
   */
  static Address choose(List<Map<String, String>> answers) {
    Map<String, String> latest =
        Collections.max(
            answers,
            Comparator.<Map<String, String>>comparingLong(
                    answer -> Long.parseLong(answer.get("config-epoch")))
                .thenComparing(
                    answer -> !PROMOTED.contains(answer.getOrDefault("failover-state", ""))));
    return new Address(
        Objects.requireNonNull(latest.get("ip")), Integer.parseInt(latest.get("port")));
  }

  private synchronized Server moveTo(Address address) {
    Server old = primary;
    if (old != null && old.address().equals(address)) {
      return old;
    }
    Server next = connect.apply(address);
    primary = next;
    if (old != null) {
      LOG.info("the Redis primary moved from {} to {}", old.address(), address);
      old.pool().close();
    }
    return next;
  }

  void dropIdleConnections() {
    Server known = primary;
    if (known != null) {
      known.pool().getPool().clear();
    }
  }

  @Override
  public synchronized void close() {
    asker.shutdownNow();
    sentinels.forEach(sentinel -> sentinel.pool().close());
    if (primary != null) {
      primary.pool().close();
    }
  }
}
