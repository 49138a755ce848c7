package dev.switchback.harness;

import dev.switchback.Refusal;
import dev.switchback.process.Programs;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import redis.clients.jedis.ClientSetInfoConfig;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.RedisClient;
import redis.clients.jedis.UnifiedJedis;
import redis.clients.jedis.exceptions.JedisException;

/** A real Redis, set up as docs/deployment.md says, that can be crashed, frozen and emptied. */
public final class RedisServer implements AutoCloseable {
  private static final List<String> DURABLE =
      List.of("save \"\"", "appendonly yes", "appendfsync always", "maxmemory-policy noeviction");

  static final String PASSWORD_SETTING = "requirepass ";
  private static final int TIMEOUT_MS = 10_000;

  private final int port = Ports.free();
  private final String name = "redis-" + port;
  private final RedisClient client = RedisClient.create("127.0.0.1", port);
  private final Scratch scratch;
  private final boolean ownsScratch;
  private final List<String> settings = new ArrayList<>(DURABLE);
  private volatile Program server;
  private volatile boolean wasKilled;

  private RedisServer(Scratch scratch, boolean ownsScratch, String... more) {
    this.scratch = scratch;
    this.ownsScratch = ownsScratch;
    settings.addAll(List.of(more));
    configure(scratch, name, port, settings);
    server = launch();
  }

  /** Each setting is a line of {@code redis.conf}. */
  public static RedisServer start(String... settings) {
    return new RedisServer(Scratch.create(), true, settings);
  }

  public static RedisServer startIn(Scratch scratch, String... settings) {
    return new RedisServer(scratch, false, settings);
  }

  /**
   * In a file, since a failover rewrites it: a restarted server keeps the role that it was given.
   */
  static void configure(Scratch scratch, String name, int port, List<String> settings) {
    Path folder = scratch.folder(name);
    List<String> lines =
        new ArrayList<>(List.of("bind 127.0.0.1", "port " + port, "dir \"" + folder + "\""));
    lines.addAll(settings);
    Unchecked.run(() -> Files.write(folder.resolve("redis.conf"), lines));
  }

  static Program run(Scratch scratch, String name, String... options) {
    Path program =
        Programs.find("redis-server")
            .orElseThrow(
                () ->
                    new Refusal("the drill needs Redis; on Debian: apt-get install redis-server"));
    Path file = scratch.folder(name).resolve("redis.conf");
    List<String> command = new ArrayList<>(List.of(program.toString(), file.toString()));
    command.addAll(List.of(options));
    return scratch.start(name, Map.of(), command);
  }

  private Program launch() {
    Program started = run(scratch, name);
    started.awaitOutput("Ready to accept connections");
    client.getPool().clear();
    return started;
  }

  public int port() {
    return port;
  }

  public String url() {
    return "redis://127.0.0.1:" + port + "/0";
  }

  public UnifiedJedis client() {
    return client;
  }

  public String address() {
    return "127.0.0.1:" + port;
  }

  /** What its {@code requirepass} setting says. */
  public Optional<String> password() {
    return settings.stream()
        .filter(line -> line.startsWith(PASSWORD_SETTING))
        .map(line -> line.substring(PASSWORD_SETTING.length()))
        .findFirst();
  }

  /** A connection for the caller to close. It has given the password, if there is one. */
  public Jedis connect() {
    return connect(TIMEOUT_MS);
  }

  Jedis connect(int timeoutMs) {
    return new Jedis(
        new HostAndPort("127.0.0.1", port),
        DefaultJedisClientConfig.builder()
            .timeoutMillis(timeoutMs)
            .clientSetInfoConfig(ClientSetInfoConfig.DISABLED)
            .password(password().orElse(null))
            .build());
  }

  public long pid() {
    return server.pid();
  }

  /** Waits for a text in {@code INFO replication}, such as {@code role:master}. */
  public void awaitReplication(String state) {
    server.await(
        "report " + state,
        () -> {
          try (Jedis redis = connect()) {
            return redis.info("replication").contains(state);
          } catch (JedisException notYet) {
            return false;
          }
        });
  }

  public void kill() {
    wasKilled = true;
    server.close();
  }

  public boolean wasKilled() {
    return wasKilled;
  }

  /** Crashes it, if it runs, and starts it from its files. */
  public void restart() {
    kill();
    server = launch();
  }

  public void restartEmpty() {
    kill();
    Scratch.delete(scratch.folder(name));
    configure(scratch, name, port, settings);
    server = launch();
  }

  /** Crashes it, and deletes its data. Its role and its place in a cluster stay. */
  public void loseData() {
    kill();
    Scratch.delete(scratch.folder(name + "/appendonlydir"));
    Unchecked.run(() -> Files.deleteIfExists(scratch.folder(name).resolve("dump.rdb")));
  }

  /** Connections are still accepted, and nothing is answered. */
  public void freeze() {
    server.signal("STOP");
  }

  public void thaw() {
    server.signal("CONT");
  }

  @Override
  public void close() {
    client.close();
    kill();
    if (ownsScratch) {
      scratch.close();
    }
  }
}
