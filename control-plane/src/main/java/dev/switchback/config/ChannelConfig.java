package dev.switchback.config;

import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** One way of taking money. */
public record ChannelConfig(
    String name,
    int weight,
    int priority,
    ProbesConfig probes,
    @Nullable ProviderConfig provider,
    @Nullable StatementConfig statement) {
  public static final int MAX_WEIGHT = 1_000_000;

  static ChannelConfig read(String name, Section channel) {
    // The name goes into a header, Redis keys, URLs and metric labels as it is.
    if (!name.matches("[A-Za-z0-9][A-Za-z0-9_.-]{0,63}")) {
      throw channel.error("a channel's name is 1 to 64 letters, digits and _ . -");
    }
    return new ChannelConfig(
        name,
        channel.get("weight", Values.integer(0, MAX_WEIGHT), 1),
        channel.get("priority", Values.integer(0, 1000), 1),
        ProbesConfig.read(channel.section("probes")),
        channel.optionalSection("provider").map(ProviderConfig::read).orElse(null),
        channel.optionalSection("statement").map(StatementConfig::read).orElse(null));
  }

  public Map<String, Object> forGateway() {
    return new TreeMap<>(Map.of("name", name, "weight", weight, "priority", priority));
  }
}
