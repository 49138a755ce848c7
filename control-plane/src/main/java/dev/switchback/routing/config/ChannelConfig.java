package dev.switchback.routing.config;

import dev.switchback.config.GatewayJson;
import dev.switchback.config.Section;
import dev.switchback.config.Values;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One way of taking money, as the gateway routes to it.
 *
 * @param backends empty when the channel uses the gateway's
 * @param fee a fraction of the amount
 */
public record ChannelConfig(
    String name,
    int weight,
    int priority,
    List<Backend> backends,
    @Nullable Duration timeout,
    @Nullable Rate maxRate,
    @Nullable BigDecimal fee,
    List<MaintenanceWindow> maintenance,
    boolean hasProvider) {
  public static final int MAX_WEIGHT = 1_000_000;

  /** At most so many requests in any period of this length. */
  public record Rate(int requests, Duration period) {
    private static final Pattern RATE = Pattern.compile("(\\d{1,5}) ?(?:/ ?([sm]))?");
    private static final int MOST_REQUESTS = 10_000;

    static Rate parse(String text) {
      Matcher rate = RATE.matcher(text);
      int requests = rate.matches() ? Integer.parseInt(rate.group(1)) : 0;
      if (requests < 1 || requests > MOST_REQUESTS) {
        throw Values.expected("1 to 10000 requests a second or minute, as in 50/s or 30/m", text);
      }
      return new Rate(requests, Duration.ofSeconds("m".equals(rate.group(2)) ? 60 : 1));
    }

    Map<String, Object> forGateway() {
      return Map.of("requests", requests, "period_s", period.toSeconds());
    }
  }

  public static Map<String, ChannelConfig> readAll(Section root) {
    Map<String, ChannelConfig> channels = new LinkedHashMap<>();
    root.named("channels").forEach((name, channel) -> channels.put(name, read(name, channel)));
    if (channels.isEmpty()) {
      throw root.missing("channels");
    }
    if (channels.values().stream().allMatch(channel -> channel.weight() == 0)) {
      throw root.error("channels", "at least one channel needs a weight above 0");
    }
    return Collections.unmodifiableMap(channels);
  }

  private static ChannelConfig read(String name, Section channel) {
    // The name goes into a header, Redis keys, URLs and metric labels as it is.
    if (!name.matches("[A-Za-z0-9][A-Za-z0-9_.-]{0,63}")) {
      throw channel.error("a channel's name is 1 to 64 letters, digits and _ . -");
    }
    return new ChannelConfig(
        name,
        channel.get("weight", Values.integer(0, MAX_WEIGHT), 1),
        channel.get("priority", Values.integer(0, 1000), 1),
        Backend.list(channel),
        channel.optional("timeout", GatewayConfig::timeout).orElse(null),
        channel.optional("max_rate", Rate::parse).orElse(null),
        channel.optional("fee", ChannelConfig::fee).orElse(null),
        channel.sections("maintenance").stream().map(MaintenanceWindow::read).toList(),
        channel.has("provider"));
  }

  private static BigDecimal fee(String text) {
    if (!text.matches("\\d{1,4}(\\.\\d{1,8})? ?%?")) {
      throw Values.expected("a rate such as 0.6% or 0.006", text);
    }
    return new BigDecimal(text.replaceAll("[ %]", "")).movePointLeft(text.endsWith("%") ? 2 : 0);
  }

  public Map<String, Object> forGateway() {
    return new GatewayJson()
        .with("name", name)
        .with("weight", weight)
        .with("priority", priority)
        .with("backends", backends.stream().map(Backend::forGateway).toList())
        .with("timeout_ms", timeout == null ? null : timeout.toMillis())
        .with("max_rate", maxRate == null ? null : maxRate.forGateway())
        .with("fee", fee)
        .with("maintenance", maintenance.stream().map(MaintenanceWindow::forGateway).toList())
        .with("has_provider", hasProvider)
        .toMap();
  }
}
