package dev.switchback.outbox;

import io.prometheus.client.Collector;
import io.prometheus.client.CollectorRegistry;
import io.prometheus.client.Counter;
import io.prometheus.client.GaugeMetricFamily;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.ToDoubleFunction;

/** The outbox's metrics. Gauges show the last count, so a scrape waits for no database. */
final class OutboxMetrics extends Collector {
  private final Clock clock;
  private final Counter deliveries;
  private volatile Map<String, Outbox.Depth> depths = Map.of();

  OutboxMetrics(CollectorRegistry registry, Clock clock) {
    this.clock = clock;
    deliveries =
        Counter.build("switchback_outbox_deliveries_total", "Tries to deliver an event.")
            .labelNames("receiver", "result")
            .register(registry);
  }

  void count(String receiver, Relay.Round round) {
    deliveries.labels(receiver, "taken").inc(round.taken());
    deliveries.labels(receiver, "failed").inc(round.failed());
  }

  /** A receiver that is no longer configured is shown for as long as it has events. */
  void setDepths(List<String> receivers, List<Outbox.Depth> counted) {
    Map<String, Outbox.Depth> all = new TreeMap<>();
    receivers.forEach(name -> all.put(name, new Outbox.Depth(name, 0, 0, Instant.EPOCH)));
    counted.forEach(depth -> all.put(depth.receiver(), depth));
    depths = all;
  }

  @Override
  public List<MetricFamilySamples> collect() {
    return List.of(
        gauge("waiting", "Events that are still being tried.", depth -> (double) depth.waiting()),
        gauge("dead_letters", "Events that await an operator.", depth -> (double) depth.dead()),
        gauge("oldest_age_seconds", "Age of the oldest event not delivered.", this::ageSeconds));
  }

  private double ageSeconds(Outbox.Depth depth) {
    return depth.waiting() + depth.dead() == 0
        ? 0
        : Math.max(0, Duration.between(depth.oldest(), clock.instant()).toMillis()) / 1000.0;
  }

  private GaugeMetricFamily gauge(String name, String help, ToDoubleFunction<Outbox.Depth> value) {
    var family = new GaugeMetricFamily("switchback_outbox_" + name, help, List.of("receiver"));
    depths.forEach(
        (receiver, depth) -> family.addMetric(List.of(receiver), value.applyAsDouble(depth)));
    return family;
  }
}
