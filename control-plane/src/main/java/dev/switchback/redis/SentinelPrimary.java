package dev.switchback.redis;

import dev.switchback.Background;
import dev.switchback.config.Address;
import dev.switchback.config.RedisConfig;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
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

  private record Answer(Address primary, long configEpoch, boolean settled) {}

  /**
   * A Sentinel that was cut off still names the old primary, so the latest failover wins. The one
   * that runs a failover names the old primary with the new epoch until it has finished.
   */
  private static final Comparator<Answer> BY_AGE =
      Comparator.comparingLong(Answer::configEpoch).thenComparing(Answer::settled);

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
    Answer latest = null;
    String problem = "";
    for (Server sentinel : sentinels) {
      try {
        Answer answer = ask(sentinel);
        if (latest == null || BY_AGE.compare(answer, latest) > 0) {
          latest = answer;
        }
      } catch (JedisException e) {
        problem = sentinel.address() + ": " + e.getMessage();
      }
    }
    if (latest == null) {
      throw new JedisConnectionException(
          "no Sentinel names the primary " + master + "; " + problem);
    }
    return latest.primary();
  }

  private Answer ask(Server sentinel) {
    try (Jedis link = new Jedis(sentinel.pool().getConnection())) {
      Map<String, String> fields = link.sentinelMaster(master);
      return new Answer(
          new Address(
              Objects.requireNonNull(fields.get("ip")), Integer.parseInt(fields.get("port"))),
          Long.parseLong(fields.get("config-epoch")),
          !fields.containsKey("failover-state"));
    }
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
