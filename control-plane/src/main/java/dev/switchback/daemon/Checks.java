package dev.switchback.daemon;

import dev.switchback.config.Finding;
import dev.switchback.config.ProviderConfig;
import dev.switchback.health.HealthChecks;
import dev.switchback.nginx.NginxProgram;
import dev.switchback.outbox.OutboxChecks;
import dev.switchback.paging.PagingChecks;
import dev.switchback.payment.PaymentChecks;
import dev.switchback.provider.ProviderChecks;
import dev.switchback.routing.BackendChecks;
import dev.switchback.routing.RedisChecks;
import dev.switchback.routing.config.RouteConfig;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/** Everything that {@code switchback check} looks at, once the file has been read. */
public final class Checks {
  private Checks() {}

  public static List<Finding> run(Config config, boolean live) {
    List<Finding> findings = new ArrayList<>();
    String channels = String.join(", ", config.channels().keySet());
    findings.add(Finding.ok("configuration", config.file() + " is valid; channels: " + channels));
    config.forObserving().warning().ifPresent(text -> findings.add(Finding.warning("mode", text)));
    findings.add(NginxProgram.check());
    findings.addAll(CaFiles.failures(config));
    findings.addAll(HealthChecks.offline(config.probes()));
    findings.addAll(ProviderChecks.offline(config.providers()));
    findings.addAll(ofPayments(config));
    findings.addAll(PaymentChecks.keeping(config.redis(), config.database()));
    if (live) {
      findings.addAll(RedisChecks.live(config.redis()));
      findings.addAll(BackendChecks.live(config.gateway(), config.channels().values()));
      findings.addAll(HealthChecks.live(config.probeRun(), config.probes()));
      findings.addAll(PagingChecks.live(config.paging()));
      findings.addAll(OutboxChecks.live(config.outbox()));
      findings.addAll(ProviderChecks.live(config.providers()));
      findings.addAll(PaymentChecks.live(config.redis(), config.database()));
    }
    return findings;
  }

  private static List<Finding> ofPayments(Config config) {
    Set<String> channels = config.channels().keySet();
    List<RouteConfig> paying =
        config.routes().stream().filter(route -> route.action() == RouteConfig.Action.PAY).toList();
    List<Finding> findings =
        new ArrayList<>(
            PaymentChecks.settling(
                config.payments(),
                channels,
                byProvider(config, ProviderChecks::closesOrders),
                !paying.isEmpty()));
    if (config.routes().stream().anyMatch(route -> route.action() == RouteConfig.Action.REFUND)) {
      boolean routesReadAmounts =
          !paying.isEmpty() && paying.stream().allMatch(route -> route.amountField() != null);
      findings.addAll(
          PaymentChecks.refunding(
              config.payments(),
              channels,
              byProvider(config, ProviderChecks::knowsRefunds),
              routesReadAmounts));
    }
    return findings;
  }

  private static Map<String, Boolean> byProvider(Config config, Predicate<ProviderConfig> can) {
    Map<String, Boolean> answers = new HashMap<>();
    config.providers().forEach((channel, account) -> answers.put(channel, can.test(account)));
    return answers;
  }
}
