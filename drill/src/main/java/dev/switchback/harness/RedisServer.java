package dev.switchback.harness;

import java.util.ArrayList;
import java.util.List;
import redis.clients.jedis.RedisClient;
import redis.clients.jedis.UnifiedJedis;

/** A real Redis, set up as the docs ask, that a test can crash, freeze and empty. */
public final class RedisServer implements AutoCloseable {
  private final int port = Ports.free();
  private final List<String> extraArguments;
  private final RedisClient client = RedisClient.create("127.0.0.1", port);
  private Scratch data = Scratch.create();
  private Program server;

  private RedisServer(List<String> extraArguments) {
    this.extraArguments = extraArguments;
    launch();
  }

  public static RedisServer start(String... extraArguments) {
    return new RedisServer(List.of(extraArguments));
  }

  private void launch() {
    List<String> command = new ArrayList<>();
    command.addAll(List.of("redis-server", "--bind", "127.0.0.1", "--port", "" + port));
    command.addAll(List.of("--save", "", "--appendonly", "yes", "--appendfsync", "always"));
    command.addAll(List.of("--maxmemory-policy", "noeviction"));
    command.addAll(extraArguments);
    server = Program.start(data.path(), command);
    server.awaitOutput("Ready to accept connections");
    client.getPool().clear();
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

  public long pid() {
    return server.pid();
  }

  public void kill() {
    server.close();
  }

  /** Crashes it, if it runs, and starts it from its files. */
  public void restart() {
    kill();
    launch();
  }

  public void restartEmpty() {
    kill();
    data.close();
    data = Scratch.create();
    launch();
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
    data.close();
  }
}
