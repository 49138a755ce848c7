package dev.switchback.system.harness;

import static dev.switchback.harness.Sentinels.MASTER;
import static dev.switchback.system.harness.Eventually.eventually;

import dev.switchback.harness.RedisServer;
import dev.switchback.harness.Scratch;
import dev.switchback.harness.Sentinels;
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
  private static final String SYNC_AT_ONCE = "repl-diskless-sync-delay 0";

  private final Scratch scratch = Scratch.create();
  private final RedisServer primary = RedisServer.startIn(scratch, SYNC_AT_ONCE);
  private final Link toPrimary = Link.to(primary.port());
  private final RedisServer successor = replica(1);
  private final RedisServer spare = replica(0);
  private final Sentinels sentinels =
      new Sentinels(scratch, toPrimary.port(), List.of(successor, spare));
  private final List<Integer> ports = sentinels.ports();
  private final Link toFirstSentinel = Link.to(ports.get(0));

  private SentinelGroup() {}

  public static SentinelGroup start() {
    return new SentinelGroup();
  }

  /** Sentinels never promote a replica of priority 0. */
  private RedisServer replica(int priority) {
    return RedisServer.startIn(
        scratch,
        SYNC_AT_ONCE,
        "replicaof 127.0.0.1 " + toPrimary.port(),
        "replica-priority " + priority);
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
    try (Jedis sentinel = sentinels.connect(2)) {
      sentinel.sentinelSet(MASTER, Map.of("failover-timeout", "60000"));
      eventually(() -> sentinel.sentinelFailover(MASTER));
    }
  }

  public boolean isFailingOver() {
    try (Jedis sentinel = sentinels.connect(2)) {
      return sentinel.sentinelMaster(MASTER).containsKey("failover-state");
    }
  }

  public void killSentinels(int howMany) {
    sentinels.kill(howMany);
  }

  public void awaitPromotion() {
    successor.awaitReplication("role:master");
  }

  @Override
  public void close() {
    scratch.stopPrograms();
    toFirstSentinel.close();
    toPrimary.close();
    List.of(spare, successor, primary).forEach(RedisServer::close);
    scratch.close();
  }
}
