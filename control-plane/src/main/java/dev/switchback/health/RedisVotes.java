package dev.switchback.health;

import dev.switchback.json.Json;
import dev.switchback.redis.Redis;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** {@code hc:votes}: each daemon's newest vote, by the daemon's id. */
record RedisVotes(Redis redis) {
  private static final Logger LOG = LoggerFactory.getLogger(RedisVotes.class);
  private static final Duration LIFETIME_WITHOUT_DAEMONS = Duration.ofSeconds(10);

  /** Casts a vote and returns them all. */
  Map<String, Vote> exchange(String daemon, Vote vote) {
    redis.client().hset(key(), daemon, Json.write(vote));
    redis.client().pexpire(key(), LIFETIME_WITHOUT_DAEMONS.toMillis());
    Map<String, Vote> votes = new HashMap<>();
    for (Map.Entry<String, String> cast : redis.client().hgetAll(key()).entrySet()) {
      try {
        votes.put(cast.getKey(), Json.read(cast.getValue(), Vote.class));
      } catch (UncheckedIOException e) {
        // One vote from another release must not stop every decision.
        LOG.debug("cannot read the vote of {}", cast.getKey(), e);
      }
    }
    return votes;
  }

  void strike(List<String> daemons) {
    daemons.forEach(daemon -> redis.client().hdel(key(), daemon));
  }

  private String key() {
    return redis.key("votes");
  }
}
