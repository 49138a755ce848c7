package dev.switchback.provider;

import dev.switchback.Refusal;
import dev.switchback.config.Finding;
import dev.switchback.config.ProviderConfig;
import java.net.URI;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;

/** What {@code switchback check} says of the providers' keys. */
public final class ProviderChecks {
  private static final Duration TIMEOUT = Duration.ofSeconds(10);

  private ProviderChecks() {}

  public static List<Finding> offline(Map<String, ProviderConfig> accounts) {
    return forEachProvider(accounts, ProviderChecks::keys);
  }

  public static List<Finding> live(Map<String, ProviderConfig> accounts) {
    return forEachProvider(accounts, ProviderChecks::query);
  }

  /** One whose keys are wrong is not held against it here: {@link #offline} says so. */
  public static boolean knowsRefunds(ProviderConfig account) {
    try {
      return Providers.connect(account, Clock.systemUTC()).knowsRefunds();
    } catch (Refusal wrongFile) {
      return true;
    }
  }

  /** Likewise. */
  public static boolean closesOrders(ProviderConfig account) {
    try {
      return !Providers.connect(account, Clock.systemUTC()).ordersOnlyExpire();
    } catch (Refusal wrongFile) {
      return true;
    }
  }

  private static List<Finding> forEachProvider(
      Map<String, ProviderConfig> accounts,
      BiFunction<String, ProviderConfig, List<Finding>> check) {
    List<Finding> findings = new ArrayList<>();
    accounts.forEach(
        (channel, account) -> {
          String subject = "channels." + channel + ".provider";
          try {
            findings.addAll(check.apply(subject, account));
          } catch (Refusal wrongFile) {
            findings.add(Finding.failure(subject, String.valueOf(wrongFile.getMessage())));
          }
        });
    return findings;
  }

  private static List<Finding> keys(String subject, ProviderConfig config) {
    Provider provider = Providers.connect(config, Clock.systemUTC());
    List<Finding> findings = new ArrayList<>();
    ProviderAccount account = Providers.account(config);
    String checked =
        account.keyFiles().isEmpty() ? "settings are well formed" : "key files are usable";
    findings.add(Finding.ok(subject, "the " + config.type() + " " + checked));
    account.warnings().forEach(text -> findings.add(Finding.warning(subject, text)));
    Instant now = Instant.now();
    for (Provider.Expiry expiry : provider.expiries()) {
      if (expiry.isNear(now)) {
        // The provider's own certificate is replaced by a download; ours is not.
        boolean fatal = expiry.at().isBefore(now) && expiry.certificate().equals("merchant");
        String text = expiry.describe(now);
        findings.add(fatal ? Finding.failure(subject, text) : Finding.warning(subject, text));
      }
    }
    for (URI host : config.hosts()) {
      if (host.getScheme().equals("http")
          && !host.getHost().matches("127\\..*|localhost|\\[::1]")) {
        findings.add(
            Finding.warning(subject, host + " has no TLS, so what passes can be read or forged"));
      }
    }
    return findings;
  }

  private static List<Finding> query(String subject, ProviderConfig config) {
    try {
      Providers.connect(config, Clock.systemUTC()).probe(TIMEOUT);
      return List.of(Finding.ok(subject, "the provider accepts our query"));
    } catch (ProviderException e) {
      String text = "a query failed (" + e.fault() + "): " + e.getMessage();
      return List.of(
          e.fault() == Fault.INCONCLUSIVE
              ? Finding.warning(subject, text)
              : Finding.failure(subject, text));
    }
  }
}
