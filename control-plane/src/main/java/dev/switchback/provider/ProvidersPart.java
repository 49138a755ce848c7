package dev.switchback.provider;

import dev.switchback.part.DaemonContext;
import dev.switchback.part.DaemonPart;
import dev.switchback.part.Loop;
import io.prometheus.client.Collector;
import io.prometheus.client.GaugeMetricFamily;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Watches the providers' key files and certificates. */
public final class ProvidersPart implements DaemonPart {
  private static final Duration KEY_FILE_INTERVAL = Duration.ofSeconds(2);
  private static final Duration WARNING_INTERVAL = Duration.ofHours(6);
  private static final Logger LOG = LoggerFactory.getLogger(ProvidersPart.class);

  private final Providers providers;
  private final Clock clock;
  private final List<Loop> loops;

  public ProvidersPart(DaemonContext context, Providers providers) {
    this.providers = providers;
    clock = context.clock();
    context.metrics().register(new KeyMetrics(providers));
    loops =
        List.of(
            new Loop("provider-keys", KEY_FILE_INTERVAL, providers::rereadKeyFiles),
            new Loop("provider-certificates", WARNING_INTERVAL, this::warnOfExpiries));
  }

  @Override
  public List<Loop> loops() {
    return loops;
  }

  private void warnOfExpiries() {
    Instant now = clock.instant();
    providers
        .byChannel()
        .forEach(
            (channel, provider) ->
                provider.expiries().stream()
                    .filter(expiry -> expiry.isNear(now))
                    .forEach(expiry -> LOG.warn("{}: {}", channel, expiry.describe(now))));
  }

  private static final class KeyMetrics extends Collector {
    private final Providers providers;

    KeyMetrics(Providers providers) {
      this.providers = providers;
    }

    @Override
    public List<MetricFamilySamples> collect() {
      GaugeMetricFamily expiry =
          new GaugeMetricFamily(
              "switchback_provider_certificate_expiry_timestamp_seconds",
              "When a certificate that the channel depends on expires.",
              List.of("channel", "certificate"));
      GaugeMetricFamily valid =
          new GaugeMetricFamily(
              "switchback_provider_key_files_valid",
              "0 while the key files on disk are unusable and the keys read earlier serve.",
              List.of("channel"));
      providers
          .byChannel()
          .forEach(
              (channel, provider) -> {
                valid.addMetric(List.of(channel), providers.keyFilesValid(channel) ? 1 : 0);
                for (Provider.Expiry end : provider.expiries()) {
                  expiry.addMetric(
                      List.of(channel, end.certificate()), (double) end.at().getEpochSecond());
                }
              });
      return List.of(expiry, valid);
    }
  }
}
