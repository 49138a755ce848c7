package dev.switchback.health;

import dev.switchback.health.probe.ProbeResult;
import dev.switchback.health.probe.ProbeStatus;
import dev.switchback.health.probe.ProbeType;
import io.prometheus.client.Collector;
import io.prometheus.client.GaugeMetricFamily;
import io.prometheus.client.Histogram;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** What this daemon's own probes find, whatever the others see and whether or not Redis is up. */
final class HealthMetrics extends Collector {
  private final Supplier<Vote> vote;
  private final Histogram latency =
      Histogram.build("payment_probe_latency_ms", "How long probes take, passed or not.")
          .labelNames("channel", "probe_type")
          .buckets(10, 50, 100, 200, 500, 1000, 2000)
          .create();

  HealthMetrics(Supplier<Vote> vote) {
    this.vote = vote;
  }

  void record(String channel, ProbeType type, ProbeResult result) {
    latency.labels(channel, type.label()).observe(result.latency().toNanos() / 1e6);
  }

  @Override
  public List<MetricFamilySamples> collect() {
    GaugeMetricFamily failRate =
        new GaugeMetricFamily(
            "payment_channel_fail_rate",
            "The failure rate of the channel's worst probe, from 0 to 1.",
            List.of("channel"));
    GaugeMetricFamily verdict =
        new GaugeMetricFamily(
            "switchback_probe_verdict",
            "1 for what the probe last found.",
            List.of("channel", "probe_type", "verdict"));
    for (Map.Entry<String, ProbeReport> channel : vote.get().channels().entrySet()) {
      failRate.addMetric(List.of(channel.getKey()), channel.getValue().failRate());
      for (Reading reading : channel.getValue().readings()) {
        for (ProbeStatus outcome : ProbeStatus.values()) {
          verdict.addMetric(
              List.of(channel.getKey(), reading.type().label(), outcome.label()),
              outcome == reading.latest() ? 1 : 0);
        }
      }
    }
    List<MetricFamilySamples> families = new ArrayList<>(List.of(failRate, verdict));
    families.addAll(latency.collect());
    return families;
  }
}
