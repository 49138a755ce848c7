package dev.switchback.tally;

import dev.switchback.redis.Redis;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import redis.clients.jedis.StreamEntryID;
import redis.clients.jedis.resps.StreamEntry;

/** The stream in which gateways leave their counts. */
record RedisCounts(Redis redis) {
  private static final Logger LOG = LoggerFactory.getLogger(RedisCounts.class);
  private static final int BATCH = 1000;

  /** Removes the oldest counts once {@code store} has them, and says whether more may wait. */
  boolean moveTo(Consumer<List<Count>> store) {
    String stream = redis.key("tally:counts");
    List<StreamEntry> entries = redis.client().xrange(stream, "-", "+", BATCH);
    if (entries.isEmpty()) {
      return false;
    }
    List<Count> counts = new ArrayList<>();
    for (StreamEntry entry : entries) {
      Count.parse(entry.getFields().getOrDefault("count", ""))
          .ifPresentOrElse(
              counts::add,
              () -> LOG.warn("a gateway's count is unreadable and left out: {}", entry));
    }
    store.accept(counts);
    redis
        .client()
        .xdel(stream, entries.stream().map(StreamEntry::getID).toArray(StreamEntryID[]::new));
    return entries.size() == BATCH;
  }
}
