package dev.switchback.daemon;

import dev.switchback.config.ConfigFile;
import dev.switchback.config.ConfigSource;
import dev.switchback.config.Section;
import dev.switchback.health.HealthConfig;
import dev.switchback.http.AdminConfig;
import dev.switchback.ledger.LedgerConfig;
import dev.switchback.outbox.OutboxConfig;
import dev.switchback.paging.PagingConfig;
import dev.switchback.payment.PaymentsConfig;
import dev.switchback.redis.RedisConfig;
import dev.switchback.routing.config.ChannelConfig;
import dev.switchback.routing.config.GatewayConfig;
import dev.switchback.routing.config.OutcomeRule;
import dev.switchback.routing.config.RouteConfig;
import dev.switchback.sql.DatabaseConfig;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BinaryOperator;

/** All of {@code switchback.yml}, checked. Reading it changes nothing on disk. */
public record Config(
    Path file,
    Path dataDir,
    GatewayConfig gateway,
    AdminConfig admin,
    RedisConfig redis,
    DatabaseConfig database,
    Map<String, ChannelConfig> channels,
    List<RouteConfig> routes,
    List<OutcomeRule> outcomes,
    HealthConfig health,
    PagingConfig paging,
    PaymentsConfig payments,
    OutboxConfig outbox,
    LedgerConfig ledger) {

  public static Config load(Path file) {
    return load(file, System.getenv());
  }

  public static Config load(Path file, Map<String, String> environment) {
    return ConfigFile.read(file, environment, root -> read(file, root));
  }

  public static Config of(ConfigSource source) {
    return ConfigFile.read(source, System.getenv(), root -> read(source.file(), root));
  }

  static Config read(Path file, Section root) {
    Path dataDir = root.optionalPath("data_dir").orElse(root.resolve("data"));
    Map<String, ChannelConfig> channels = channels(root);
    return new Config(
        file,
        dataDir,
        GatewayConfig.read(root.section("gateway")),
        AdminConfig.read(root.section("admin"), dataDir),
        root.optionalSection("redis")
            .map(RedisConfig::read)
            .orElseGet(() -> RedisConfig.privateIn(dataDir)),
        DatabaseConfig.read(root.section("database"), dataDir),
        channels,
        root.sections("routes").stream()
            .map(route -> RouteConfig.read(route, channels.keySet()))
            .toList(),
        root.sections("outcomes").stream().map(OutcomeRule::read).toList(),
        HealthConfig.read(root.section("health")),
        PagingConfig.read(root.section("paging")),
        PaymentsConfig.read(root.section("payments")),
        OutboxConfig.read(root.section("outbox")),
        LedgerConfig.read(root.section("ledger")));
  }

  /** The longest that any request with a deadline may take. */
  public Duration longestTimeout() {
    return routes.stream()
        .map(RouteConfig::timeout)
        .filter(Objects::nonNull)
        .reduce(gateway.timeout(), BinaryOperator.maxBy(Comparator.naturalOrder()));
  }

  private static Map<String, ChannelConfig> channels(Section root) {
    Map<String, ChannelConfig> channels = new LinkedHashMap<>();
    root.named("channels")
        .forEach((name, channel) -> channels.put(name, ChannelConfig.read(name, channel)));
    if (channels.isEmpty()) {
      throw root.missing("channels");
    }
    if (channels.values().stream().allMatch(channel -> channel.weight() == 0)) {
      throw root.error("channels", "at least one channel needs a weight above 0");
    }
    return Collections.unmodifiableMap(channels);
  }
}
