package dev.switchback.approval;

import dev.switchback.routing.Approval;
import dev.switchback.routing.RouteStatus;
import io.prometheus.client.Collector;
import io.prometheus.client.GaugeMetricFamily;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/** What the routing table says of approval, so every daemon shows what the leader has learned. */
final class ApprovalMetrics extends Collector {
  private final Supplier<Optional<List<RouteStatus>>> lastRead;

  ApprovalMetrics(Supplier<Optional<List<RouteStatus>>> lastRead) {
    this.lastRead = lastRead;
  }

  @Override
  public List<MetricFamilySamples> collect() {
    return lastRead
        .get()
        .map(routes -> List.of(declining(routes), approvalRates(routes)))
        .orElse(List.of());
  }

  private static MetricFamilySamples declining(List<RouteStatus> routes) {
    Map<List<String>, Double> values = new LinkedHashMap<>();
    for (RouteStatus route : routes) {
      for (String channel : route.channels()) {
        boolean declines = route.declining().contains(channel) && route.serving().contains(channel);
        values.merge(List.of(route.name(), channel), declines ? 1.0 : 0.0, Math::max);
      }
    }
    return byRouteAndChannel(
        "switchback_route_channel_declining",
        "The channel is in rotation and approves almost nothing, while a peer approves.",
        values);
  }

  /** Segments get no label, because clients choose their values. */
  private static MetricFamilySamples approvalRates(List<RouteStatus> routes) {
    Map<List<String>, Double> values = new LinkedHashMap<>();
    for (RouteStatus route : routes) {
      Approval approval = route.approval();
      for (String channel : route.channels()) {
        Approval.Rate learned = approval == null ? null : approval.channels().get(channel);
        if (learned != null && learned.rate() != null) {
          values.merge(List.of(route.name(), channel), learned.rate(), Math::min);
        }
      }
    }
    return byRouteAndChannel(
        "switchback_approval_rate", "The learned rate over all segments, from 0 to 1.", values);
  }

  private static MetricFamilySamples byRouteAndChannel(
      String name, String help, Map<List<String>, Double> values) {
    GaugeMetricFamily family = new GaugeMetricFamily(name, help, List.of("route", "channel"));
    values.forEach(family::addMetric);
    return family;
  }
}
