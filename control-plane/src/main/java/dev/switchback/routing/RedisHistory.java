package dev.switchback.routing;

import dev.switchback.json.Json;
import dev.switchback.redis.Redis;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What has happened to the channels. */
public record RedisHistory(Redis redis) {
  /** The scripts keep about this many events. */
  private static final int MOST_EVENTS = 1000;

  /** How often traffic has moved between two channels. */
  public record Switches(String from, String to, long count) {}

  /** An event as the stream has it, under the two numbers of its id. */
  public record Entry(long ms, long sequence, String json) {
    public RoutingEvent event() {
      return Json.read(json, RoutingEvent.class);
    }
  }

  /** The latest events of one channel or of all, newest first. */
  public List<RoutingEvent> latest(int limit, @Nullable String channel) {
    return entries(channel == null ? limit : MOST_EVENTS).stream()
        .map(Entry::event)
        .filter(event -> channel == null || event.channel().equals(channel))
        .limit(limit)
        .toList();
  }

  /** Newest first. */
  public List<Entry> entries(int limit) {
    return redis.client().xrevrange(redis.key("routing:events"), "+", "-", limit).stream()
        .map(
            entry ->
                new Entry(
                    entry.getID().getTime(),
                    entry.getID().getSequence(),
                    entry.getFields().getOrDefault("event", "")))
        .toList();
  }

  public List<Switches> switches() {
    return redis.client().hgetAll(redis.key("routing:switches")).entrySet().stream()
        .map(
            entry -> {
              String[] pair = entry.getKey().split(" ", 2);
              return new Switches(pair[0], pair[1], Long.parseLong(entry.getValue()));
            })
        .toList();
  }
}
