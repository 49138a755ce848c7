package dev.switchback.routing;

import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.switchback.json.Json;
import dev.switchback.redis.Redis;
import dev.switchback.redis.Script;
import dev.switchback.routing.config.ChannelConfig;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The routing table in Redis, seen through the configured channels. */
public final class RedisRouting {
  private static final Script READ = Script.load("routing/read");
  private static final Script PUBLISH = Script.load("routing/publish");
  private static final Script STATUS = Script.load("routing/status");
  private static final Set<String> ROUTED_BY = Set.of("name", "weight", "priority", "maintenance");

  private final Redis redis;
  private volatile String channels;

  public RedisRouting(Redis redis, Collection<ChannelConfig> config) {
    this.redis = redis;
    channels = channelsOf(config);
  }

  public void reconfigure(Collection<ChannelConfig> config) {
    channels = channelsOf(config);
  }

  private static String channelsOf(Collection<ChannelConfig> config) {
    return Json.write(
        config.stream()
            .map(
                channel ->
                    Json.MAPPER.<ObjectNode>valueToTree(channel.forGateway()).retain(ROUTED_BY))
            .toList());
  }

  /** The channels as the scripts take them. */
  String channels() {
    return channels;
  }

  public RoutingState read() {
    return Json.read((String) redis.run(READ), RoutingState.class);
  }

  /** Confirms the table as fresh. Writes nothing and returns false when the term has ended. */
  public boolean publish(
      long term, Map<String, Verdict> verdicts, Map<String, ChannelDetail> details) {
    return redis
        .run(PUBLISH, Long.toString(term), channels, Json.write(verdicts), Json.write(details))
        .equals(1L);
  }

  public Status status() {
    List<?> reply = (List<?>) redis.run(STATUS, channels);
    return Json.read((String) reply.get(0), Status.class)
        .withHealth(Json.read((String) reply.get(1), new TypeReference<>() {}));
  }
}
