package dev.switchback.redis;

import dev.switchback.Refusal;
import dev.switchback.config.RedisConfig;
import dev.switchback.http.Tls;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import javax.net.ssl.SSLParameters;
import redis.clients.jedis.ClientSetInfoConfig;
import redis.clients.jedis.ConnectionPoolConfig;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.RedisClient;
import redis.clients.jedis.UnifiedJedis;
import redis.clients.jedis.exceptions.JedisConnectionException;
import redis.clients.jedis.exceptions.JedisNoScriptException;

/** Pooled connections to Redis. Every call has a timeout; connecting waits for the first call. */
public final class Redis implements AutoCloseable {
  private static final Duration TIMEOUT = Duration.ofSeconds(2);
  private static final Duration BLOCKING_TIMEOUT = Duration.ofSeconds(7);
  private static final int MAX_CONNECTIONS = 64;

  private final RedisClient client;
  private final String prefix;

  private Redis(RedisClient client, String prefix) {
    this.client = client;
    this.prefix = prefix;
  }

  public static Redis connect(RedisConfig config) {
    if (config.address().port() == 0) {
      throw new Refusal("the private Redis has never run; start it with `switchback up`");
    }
    ConnectionPoolConfig pool = new ConnectionPoolConfig();
    pool.setMaxTotal(MAX_CONNECTIONS);
    pool.setMaxIdle(MAX_CONNECTIONS);
    pool.setMaxWait(TIMEOUT);
    pool.setJmxEnabled(false);
    // Idle connections are pinged, so those left over from a restarted Redis go within a second.
    pool.setTimeBetweenEvictionRuns(Duration.ofSeconds(1));
    return new Redis(
        RedisClient.builder()
            .hostAndPort(config.address().host(), config.address().port())
            .clientConfig(login(config))
            .poolConfig(pool)
            .build(),
        config.prefix());
  }

  private static DefaultJedisClientConfig login(RedisConfig config) {
    DefaultJedisClientConfig.Builder login =
        DefaultJedisClientConfig.builder()
            .timeoutMillis((int) TIMEOUT.toMillis())
            .blockingSocketTimeoutMillis((int) BLOCKING_TIMEOUT.toMillis())
            .clientSetInfoConfig(ClientSetInfoConfig.DISABLED)
            .database(config.db())
            .user(config.username())
            .password(config.password() == null ? null : config.password().reveal());
    if (config.tls()) {
      SSLParameters checkHostName = new SSLParameters();
      checkHostName.setEndpointIdentificationAlgorithm("HTTPS");
      login.ssl(true).sslParameters(checkHostName);
      if (config.caFile() != null) {
        login.sslSocketFactory(Tls.trusting(config.caFile()).getSocketFactory());
      }
    }
    return login.build();
  }

  public UnifiedJedis client() {
    return client;
  }

  public String prefix() {
    return prefix;
  }

  public String key(String name) {
    return prefix + "hc:" + name;
  }

  public Object run(Script script, String... arguments) {
    return run(script, List.of(arguments));
  }

  /** Scripts name their own keys, from the prefix that they get as their first argument. */
  public Object run(Script script, List<String> arguments) {
    List<String> argv = new ArrayList<>(arguments.size() + 1);
    argv.add(prefix);
    argv.addAll(arguments);
    try {
      return client.evalsha(script.sha1(), List.of(), argv);
    } catch (JedisNoScriptException notLoadedYet) {
      return client.eval(script.source(), List.of(), argv);
    } catch (JedisConnectionException e) {
      // The idle connections are as dead as this one, and each would fail one more call.
      client.getPool().clear();
      throw e;
    }
  }

  @Override
  public void close() {
    client.close();
  }
}
