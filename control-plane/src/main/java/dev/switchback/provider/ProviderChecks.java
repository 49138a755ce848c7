package dev.switchback.provider;

import dev.switchback.Refusal;
import dev.switchback.config.Finding;
import dev.switchback.config.ProviderConfig;
import dev.switchback.daemon.Config;
import dev.switchback.routing.config.ChannelConfig;
import java.net.URI;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;

/** What {@code switchback check} says of the providers' keys. */
public final class ProviderChecks {
  private static final Duration TIMEOUT = Duration.ofSeconds(10);

  private ProviderChecks() {}

  public static List<Finding> offline(Config config) {
    List<Finding> findings = forEachProvider(config, ProviderChecks::keys);
    if (!findings.isEmpty() && config.payments().orderField() == null) {
      findings.add(
          Finding.warning(
              "payments.order_field",
              "is not set, so providers' queries and callbacks cannot be matched to payments"));
    }
    return findings;
  }

  public static List<Finding> live(Config config) {
    return forEachProvider(config, ProviderChecks::signedQuery);
  }

  private static List<Finding> forEachProvider(
      Config config, BiFunction<String, ProviderConfig, List<Finding>> check) {
    List<Finding> findings = new ArrayList<>();
    for (ChannelConfig channel : config.channels().values()) {
      if (channel.provider() != null) {
        String subject = "channels." + channel.name() + ".provider";
        try {
          findings.addAll(check.apply(subject, channel.provider()));
        } catch (Refusal wrongFile) {
          findings.add(Finding.failure(subject, String.valueOf(wrongFile.getMessage())));
        }
      }
    }
    return findings;
  }

  private static List<Finding> keys(String subject, ProviderConfig config) {
    Provider provider = Providers.connect(config, Clock.systemUTC());
    List<Finding> findings = new ArrayList<>();
    findings.add(Finding.ok(subject, "the " + config.type() + " key files are usable"));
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
        findings.add(Finding.warning(subject, host + " has no TLS, and errors come unsigned"));
      }
    }
    return findings;
  }

  private static List<Finding> signedQuery(String subject, ProviderConfig config) {
    try {
      Providers.connect(config, Clock.systemUTC()).probe(TIMEOUT);
      return List.of(Finding.ok(subject, "the provider accepts our signed query"));
    } catch (ProviderException e) {
      String text = "a signed query failed (" + e.fault() + "): " + e.getMessage();
      return List.of(
          e.fault() == Fault.INCONCLUSIVE
              ? Finding.warning(subject, text)
              : Finding.failure(subject, text));
    }
  }
}
