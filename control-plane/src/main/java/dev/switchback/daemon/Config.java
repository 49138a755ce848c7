package dev.switchback.daemon;

import dev.switchback.config.ConfigFile;
import dev.switchback.config.ConfigSource;
import dev.switchback.config.ProviderConfig;
import dev.switchback.config.Section;
import dev.switchback.health.HealthConfig;
import dev.switchback.health.probe.ProbeRun;
import dev.switchback.health.probe.ProbesConfig;
import dev.switchback.http.AdminConfig;
import dev.switchback.ledger.LedgerConfig;
import dev.switchback.nginx.GatewaySetup;
import dev.switchback.observe.Setup;
import dev.switchback.outbox.OutboxConfig;
import dev.switchback.paging.PagingConfig;
import dev.switchback.payment.PaymentsConfig;
import dev.switchback.reconcile.RefundSetup;
import dev.switchback.redis.RedisConfig;
import dev.switchback.report.ReportSetup;
import dev.switchback.routing.config.ChannelConfig;
import dev.switchback.routing.config.GatewayConfig;
import dev.switchback.routing.config.OutcomeRule;
import dev.switchback.routing.config.RouteConfig;
import dev.switchback.routing.config.Topology;
import dev.switchback.sql.DatabaseConfig;
import dev.switchback.statement.StatementConfig;
import java.nio.file.Path;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * All of {@code switchback.yml}, checked. Each capability reads its own keys; the maps are by
 * channel. Reading changes nothing on disk.
 */
public record Config(
    Path file,
    Path dataDir,
    GatewayConfig gateway,
    AdminConfig admin,
    RedisConfig redis,
    DatabaseConfig database,
    Map<String, ChannelConfig> channels,
    Map<String, ProviderConfig> providers,
    Map<String, ProbesConfig> probes,
    Map<String, StatementConfig> statements,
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
    Map<String, ChannelConfig> channels = ChannelConfig.readAll(root);
    Map<String, ProviderConfig> providers = new LinkedHashMap<>();
    Map<String, ProbesConfig> probes = new LinkedHashMap<>();
    Map<String, StatementConfig> statements = new LinkedHashMap<>();
    root.named("channels")
        .forEach(
            (name, channel) -> {
              channel
                  .optionalSection("provider")
                  .ifPresent(keys -> providers.put(name, ProviderConfig.read(keys)));
              probes.put(name, ProbesConfig.read(channel.section("probes"), providers.get(name)));
              channel
                  .optionalSection("statement")
                  .ifPresent(
                      keys ->
                          statements.put(name, StatementConfig.read(keys, providers.get(name))));
            });
    GatewayConfig gateway = GatewayConfig.read(root.section("gateway"));
    AdminConfig admin = AdminConfig.read(root.section("admin"), dataDir);
    boolean hasOrderField = root.section("payments").has("order_field");
    List<RouteConfig> routes =
        root.sections("routes").stream()
            .map(route -> RouteConfig.read(route, channels.keySet(), hasOrderField))
            .toList();
    return new Config(
        file,
        dataDir,
        gateway,
        admin,
        root.optionalSection("redis")
            .map(RedisConfig::read)
            .orElseGet(() -> RedisConfig.privateIn(dataDir)),
        DatabaseConfig.read(root.section("database"), dataDir),
        channels,
        Collections.unmodifiableMap(providers),
        Collections.unmodifiableMap(probes),
        Collections.unmodifiableMap(statements),
        routes,
        root.sections("outcomes").stream().map(OutcomeRule::read).toList(),
        HealthConfig.read(root.section("health"), admin.url()),
        PagingConfig.read(root.section("paging")),
        PaymentsConfig.read(root, routes.stream().anyMatch(RouteConfig::namesOrder)),
        OutboxConfig.read(root.section("outbox")),
        LedgerConfig.read(root.section("ledger")));
  }

  public Topology topology() {
    return new Topology(channels, routes, gateway.mode());
  }

  public GatewaySetup forGateway() {
    return new GatewaySetup(
        file, dataDir, gateway, channels, routes, outcomes, admin, redis, payments);
  }

  public Setup forObserving() {
    return new Setup(gateway.mode(), routes, outcomes, payments);
  }

  public RefundSetup forReconciling() {
    return new RefundSetup(topology().guardsRefunds(), payments.refunds().referenceField() != null);
  }

  public ReportSetup forReporting() {
    return new ReportSetup(
        channels.keySet(),
        statements.entrySet().stream()
            .collect(Collectors.toMap(Map.Entry::getKey, one -> one.getValue().timeZone())),
        payments.currencyField() != null
            || routes.stream().anyMatch(route -> route.currencyField() != null),
        topology().choosingRoutes().stream()
            .map(route -> new ReportSetup.Route(route.id(), route.name(), route.prefersApproval()))
            .toList());
  }

  public ProbeRun probeRun() {
    return new ProbeRun(redis, health.callbackUrl());
  }
}
