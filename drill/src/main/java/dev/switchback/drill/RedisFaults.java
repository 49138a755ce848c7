package dev.switchback.drill;

import dev.switchback.harness.RedisServer;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.exceptions.JedisException;

/** What can befall any primary, under Sentinel or in a cluster. Each returns what ends it. */
final class RedisFaults {
  private RedisFaults() {}

  static Optional<Runnable> inject(ScheduledFault.Kind kind, RedisServer primary) {
    return switch (kind) {
      case FREEZE_REDIS, FREEZE_SHARD_PRIMARY -> Optional.of(FaultInjector.freeze(primary.pid()));
      // The replicas follow, so every copy is lost.
      case EMPTY_REDIS, EMPTY_SHARD -> tell(primary, Jedis::flushAll, () -> {});
      case FILL_REDIS -> limit(primary, "noeviction");
      case EVICT_EXPIRING_KEYS -> limit(primary, "volatile-lru");
      case EVICT_ANY_KEYS -> limit(primary, "allkeys-lru");
      case LOSE_REDIS_DISK -> {
        primary.loseData();
        yield Optional.of(primary::restart);
      }
      default -> throw new IllegalArgumentException(kind.name());
    };
  }

  /** Leaves room for three quarters of its data. */
  private static Optional<Runnable> limit(RedisServer primary, String policy) {
    return tell(
        primary,
        redis -> {
          String memory = redis.info("memory");
          long most =
              figure(memory, "used_memory")
                  - figure(memory, "mem_not_counted_for_evict")
                  - figure(memory, "used_memory_dataset") / 4;
          redis.configSet(Map.of("maxmemory", "" + most, "maxmemory-policy", policy));
        },
        () -> {
          try (Jedis redis = primary.connect()) {
            redis.configSet(Map.of("maxmemory", "0", "maxmemory-policy", "noeviction"));
            // A failover meanwhile has written the limit to its file.
            redis.configRewrite();
          }
        });
  }

  private static long figure(String info, String name) {
    return info.lines()
        .filter(line -> line.startsWith(name + ":"))
        .mapToLong(line -> Long.parseLong(line.substring(name.length() + 1)))
        .findFirst()
        .orElseThrow();
  }

  /** Nothing while it does not take the command. */
  private static Optional<Runnable> tell(
      RedisServer primary, Consumer<Jedis> command, Runnable heal) {
    try (Jedis redis = primary.connect()) {
      command.accept(redis);
      return Optional.of(heal);
    } catch (JedisException notNow) {
      return Optional.empty();
    }
  }
}
