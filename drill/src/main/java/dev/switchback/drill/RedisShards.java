package dev.switchback.drill;

import dev.switchback.Refusal;
import dev.switchback.harness.RedisCluster;
import dev.switchback.harness.RedisServer;
import dev.switchback.harness.Scratch;
import dev.switchback.harness.SlotMove;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.Pipeline;
import redis.clients.jedis.Protocol.Command;
import redis.clients.jedis.exceptions.JedisException;
import redis.clients.jedis.util.JedisClusterCRC16;

/** A Redis Cluster of three shards with a replica each. */
final class RedisShards implements BreakableRedis {
  private static final int SHARDS = 3;
  private static final int ROUTING_SLOT = JedisClusterCRC16.getSlot("{routing}");

  private final RedisCluster cluster;

  RedisShards(Scratch scratch) {
    cluster = RedisCluster.startIn(scratch, SHARDS, 1);
  }

  @Override
  public Map<String, Object> settings() {
    return cluster.settings();
  }

  @Override
  public Optional<Runnable> inject(ScheduledFault.Kind kind, int number) {
    // Until the last fault is over, a replica may not be fit, and redis-cli refuses to reshard.
    if (!cluster.isHealthy()) {
      return Optional.empty();
    }
    RedisServer primary = primary(number);
    return switch (kind) {
      case KILL_SHARD_PRIMARY -> replicaOf(primary).map(replica -> replace(primary, replica));
      case HAND_OVER_SHARD -> replicaOf(primary).map(one -> start(() -> cluster.failOver(one)));
      case KILL_WHOLE_SHARD -> replicaOf(primary).map(replica -> crash(List.of(primary, replica)));
      case RESHARD -> slotsWithKeys(primary).findFirst().map(slot -> reshard(primary, slot));
      case HALF_MOVE_SLOT ->
          slotsWithKeys(primary)
              .filter(slot -> slot != ROUTING_SLOT)
              .findFirst()
              .map(this::halfMove);
      case MOVE_ROUTING_SLOT ->
          slotsWithKeys(cluster.primaryOf(ROUTING_SLOT))
              .filter(slot -> slot == ROUTING_SLOT)
              .findFirst()
              .map(this::halfMove);
      default -> RedisFaults.inject(kind, primary);
    };
  }

  /** A shard is known by its last slot, which resharding takes last. One number more is routing. */
  private RedisServer primary(int number) {
    return cluster.primaryOf(
        number < SHARDS ? RedisCluster.SLOTS * (number + 1) / SHARDS - 1 : ROUTING_SLOT);
  }

  private Optional<RedisServer> replicaOf(RedisServer primary) {
    return cluster.replicasOf(primary).stream().findFirst();
  }

  private RedisServer primaryAfter(RedisServer primary) {
    List<RedisServer> primaries = cluster.primaries();
    return primaries.get((primaries.indexOf(primary) + 1) % primaries.size());
  }

  /** In order. */
  private Stream<Integer> slotsWithKeys(RedisServer primary) {
    List<Integer> slots = cluster.slotsOf(primary);
    try (Jedis redis = primary.connect()) {
      Pipeline counts = redis.pipelined();
      slots.forEach(slot -> counts.sendCommand(Command.CLUSTER, "COUNTKEYSINSLOT", "" + slot));
      List<Object> keys = counts.syncAndReturnAll();
      return IntStream.range(0, slots.size())
          .filter(index -> (Long) keys.get(index) > 0)
          .mapToObj(slots::get);
    }
  }

  private static Runnable replace(RedisServer primary, RedisServer replica) {
    primary.kill();
    return () -> {
      replica.awaitReplication("role:master");
      primary.restart();
    };
  }

  private static Runnable crash(List<RedisServer> servers) {
    servers.forEach(RedisServer::kill);
    return () -> servers.forEach(RedisServer::restart);
  }

  /** redis-cli takes a shard's slots from the lowest up, so the empty ones below go too. */
  private Runnable reshard(RedisServer from, int lastSlot) {
    int slots = cluster.slotsOf(from).indexOf(lastSlot) + 1;
    return start(orFix(() -> cluster.reshard(from, primaryAfter(from), slots)));
  }

  private Runnable halfMove(int slot) {
    SlotMove move = cluster.beginMove(slot, primaryAfter(cluster.primaryOf(slot)));
    move.moveKeys(Math.toIntExact((move.keysLeft() + 1) / 2));
    return orFix(move::finish);
  }

  /**
   * On a busy machine a shard may fail over unasked, which cuts a move short. The drill then does
   * what an operator would. Any other failure of a move ends the drill.
   */
  private Runnable orFix(Runnable move) {
    List<RedisServer> primaries = cluster.primaries();
    return () -> {
      try {
        move.run();
      } catch (Refusal | JedisException cutShort) {
        cluster.awaitHealthy();
        if (cluster.primaries().equals(primaries)) {
          throw cutShort;
        }
        cluster.fix();
      }
    };
  }

  /** Returns what waits for its end. */
  private static Runnable start(Runnable work) {
    return CompletableFuture.runAsync(work, task -> new Thread(task).start())::join;
  }
}
