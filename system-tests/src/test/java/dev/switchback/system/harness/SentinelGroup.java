package dev.switchback.system.harness;

import static dev.switchback.system.harness.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import redis.clients.jedis.Jedis;

/**
 * A primary, two replicas and three Sentinels. Everyone reaches the primary through a link, and
 * Switchback reaches the first Sentinel through another.
 */
public final class SentinelGroup implements AutoCloseable {
  private static final String MASTER = "switchback";

  private final Scratch scratch = Scratch.create();
  private final RedisServer primary = RedisServer.start("--repl-diskless-sync-delay", "0");
  private final Link toPrimary = Link.to(primary.port());
  private final RedisServer successor = replica(1);
  private final RedisServer spare = replica(0);
  private final List<Integer> ports = List.of(Ports.free(), Ports.free(), Ports.free());
  private final Link toFirstSentinel = Link.to(ports.get(0));
  private final List<Program> sentinels = new ArrayList<>();

  private SentinelGroup() {}

  public static SentinelGroup start() {
    SentinelGroup group = new SentinelGroup();
    for (RedisServer replica : List.of(group.successor, group.spare)) {
      eventually(() -> assertThat(replication(replica)).contains("master_link_status:up"));
    }
    group.ports.forEach(group::startSentinel);
    group.sentinels.forEach(sentinel -> sentinel.awaitOutput("+monitor"));
    return group;
  }

  /** Sentinels never promote a replica of priority 0. */
  private RedisServer replica(int priority) {
    return RedisServer.start(
        "--replicaof",
        "127.0.0.1",
        "" + toPrimary.port(),
        "--replica-priority",
        "" + priority,
        "--repl-diskless-sync-delay",
        "0");
  }

  /** Peers and replicas are listed, which saves the seconds that finding them would take. */
  private void startSentinel(int port) {
    List<String> lines = new ArrayList<>(List.of("bind 127.0.0.1", "port " + port));
    lines.add("sentinel myid %040d".formatted(port));
    lines.add("sentinel monitor %s 127.0.0.1 %d 2".formatted(MASTER, toPrimary.port()));
    lines.add("sentinel down-after-milliseconds %s 1500".formatted(MASTER));
    lines.add("sentinel failover-timeout %s 3000".formatted(MASTER));
    for (RedisServer replica : List.of(successor, spare)) {
      lines.add("sentinel known-replica %s 127.0.0.1 %d".formatted(MASTER, replica.port()));
    }
    for (int peer : ports) {
      if (peer != port) {
        lines.add("sentinel known-sentinel %s 127.0.0.1 %d %040d".formatted(MASTER, peer, peer));
      }
    }
    Path file = scratch.path().resolve(port + ".conf");
    Unchecked.run(() -> Files.write(file, lines));
    sentinels.add(
        Program.start(scratch.path(), List.of("redis-server", file.toString(), "--sentinel")));
  }

  /** The {@code redis} section, to merge into a stack's file. */
  public String yaml() {
    String nodes =
        Stream.of(toFirstSentinel.port(), ports.get(1), ports.get(2))
            .map(port -> "\"127.0.0.1:" + port + "\"")
            .collect(Collectors.joining(", "));
    return "redis: {url: ~, sentinel: {master: %s, nodes: [%s]}}\n".formatted(MASTER, nodes);
  }

  /** The primary and the first Sentinel fall silent, as if their machine had lost its network. */
  public void cutOffPrimary() {
    toPrimary.drop();
    toFirstSentinel.drop();
  }

  public RedisServer successor() {
    return successor;
  }

  public RedisServer spare() {
    return spare;
  }

  /** Promotes the successor while the primary runs on, as after a stall that ends too late. */
  public void failOver() {
    try (Jedis sentinel = lastSentinel()) {
      sentinel.sentinelSet(MASTER, Map.of("failover-timeout", "60000"));
      eventually(() -> sentinel.sentinelFailover(MASTER));
    }
  }

  public boolean isFailingOver() {
    try (Jedis sentinel = lastSentinel()) {
      return sentinel.sentinelMaster(MASTER).containsKey("failover-state");
    }
  }

  private Jedis lastSentinel() {
    return new Jedis("127.0.0.1", ports.get(2));
  }

  public void killSentinels(int howMany) {
    sentinels.subList(0, howMany).forEach(Program::close);
  }

  public void awaitPromotion() {
    eventually(() -> assertThat(replication(successor)).contains("role:master"));
  }

  private static String replication(RedisServer server) {
    try (Jedis client = new Jedis("127.0.0.1", server.port())) {
      return client.info("replication");
    }
  }

  @Override
  public void close() {
    sentinels.forEach(Program::close);
    toFirstSentinel.close();
    toPrimary.close();
    List.of(spare, successor, primary).forEach(RedisServer::close);
    scratch.close();
  }
}
