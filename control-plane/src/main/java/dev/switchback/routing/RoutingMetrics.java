package dev.switchback.routing;

import dev.switchback.part.Leadership;
import io.prometheus.client.Collector;
import io.prometheus.client.CounterMetricFamily;
import io.prometheus.client.GaugeMetricFamily;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The routing state and the gateways' own metrics, from the last reading: a scrape never waits. */
final class RoutingMetrics extends Collector {
  record Reading(
      Status status,
      List<RedisHistory.Switches> switches,
      List<GatewayMetric> reports,
      long atNanos) {}

  private final Supplier<@Nullable Reading> lastReading;
  private final BooleanSupplier redisAnswers;
  private final Leadership leadership;
  private final long startedNanos = System.nanoTime();

  RoutingMetrics(
      Supplier<@Nullable Reading> lastReading,
      BooleanSupplier redisAnswers,
      Leadership leadership) {
    this.lastReading = lastReading;
    this.redisAnswers = redisAnswers;
    this.leadership = leadership;
  }

  @Override
  public List<MetricFamilySamples> collect() {
    Reading reading = lastReading.get();
    List<MetricFamilySamples> all = new ArrayList<>();
    all.add(flag("switchback_leader", "This daemon holds the lease.", leadership.isLeader()));
    all.add(flag("switchback_redis_up", "Redis answers this daemon.", redisAnswers.getAsBoolean()));
    all.add(
        new GaugeMetricFamily(
            "switchback_routing_table_age_seconds",
            "Time since a leader last confirmed the routing table.",
            tableAgeSeconds(reading)));
    if (reading != null) {
      all.addAll(channels(reading.status().channels()));
      all.add(routes(reading.status().routes()));
      all.add(switches(reading.switches()));
      all.addAll(gateways(reading.status().gateways()));
      all.addAll(memory(reading.status().redis()));
      all.addAll(reported(reading));
    }
    return all;
  }

  /** With no table at all, it has been missing for as long as this daemon has run. */
  private double tableAgeSeconds(@Nullable Reading reading) {
    Long ageMs = reading == null ? null : reading.status().table().ageMs();
    return reading == null || ageMs == null
        ? secondsSince(startedNanos)
        : ageMs / MILLISECONDS_PER_SECOND + secondsSince(reading.atNanos());
  }

  private static double secondsSince(long nanos) {
    return (System.nanoTime() - nanos) / NANOSECONDS_PER_SECOND;
  }

  private static List<MetricFamilySamples> channels(List<ChannelStatus> channels) {
    GaugeMetricFamily states =
        new GaugeMetricFamily(
            "switchback_channel_state", "1 for the channel's state.", List.of("channel", "state"));
    for (ChannelStatus channel : channels) {
      for (ChannelState state : ChannelState.values()) {
        states.addMetric(List.of(channel.name(), state.name()), channel.state() == state ? 1 : 0);
      }
    }
    Labelled<ChannelStatus> each = new Labelled<>("channel", channels, ChannelStatus::name);
    return List.of(
        states,
        each.gauge(
            "payment_channel_alive",
            "Probes, live traffic, maintenance and operators all allow the channel.",
            channel -> channel.alive() ? 1 : 0),
        each.gauge(
            "switchback_channel_share", "The intended share, from 0 to 1.", ChannelStatus::share),
        new GaugeMetricFamily(
            "switchback_channels_serving",
            "Channels that are alive and have a weight.",
            (double) channels.stream().filter(ChannelStatus::inRotation).count()));
  }

  /** Routes may share a name, and a series may not: the worst of them counts. */
  private static MetricFamilySamples routes(List<RouteStatus> routes) {
    Map<String, Integer> serving = new LinkedHashMap<>();
    routes.forEach(route -> serving.merge(route.name(), route.serving().size(), Math::min));
    GaugeMetricFamily family =
        new GaugeMetricFamily(
            "switchback_route_channels_serving",
            "The route's channels that are in rotation.",
            List.of("route"));
    serving.forEach((route, count) -> family.addMetric(List.of(route), count));
    return family;
  }

  private static List<MetricFamilySamples> memory(Memory memory) {
    return List.of(
        new GaugeMetricFamily(
            "switchback_redis_memory_used_bytes",
            "What Redis counts against its maxmemory.",
            (double) memory.usedBytes()),
        new GaugeMetricFamily(
            "switchback_redis_memory_max_bytes",
            "Redis's maxmemory; 0 if it has none.",
            memory.maxBytes() == null ? 0 : memory.maxBytes().doubleValue()));
  }

  private static MetricFamilySamples switches(List<RedisHistory.Switches> switches) {
    CounterMetricFamily family =
        new CounterMetricFamily(
            "payment_channel_switch_total",
            "Times that traffic moved between channels.",
            List.of("from_ch", "to_ch"));
    switches.forEach(
        pair -> family.addMetric(List.of(pair.from(), pair.to()), (double) pair.count()));
    return family;
  }

  private static List<MetricFamilySamples> gateways(List<Status.Node> gateways) {
    Labelled<Status.Node> each = new Labelled<>("gateway", gateways, Status.Node::name);
    return List.of(
        new GaugeMetricFamily(
            "switchback_gateways",
            "Gateways that report to Redis.",
            (double) gateways.stream().filter(Status.Node::live).count()),
        each.gauge(
            "switchback_gateway_heartbeat_age_seconds",
            "Time since the gateway last reported.",
            gateway -> gateway.silentMs() / MILLISECONDS_PER_SECOND),
        each.gauge(
            "switchback_gateway_versions_behind",
            "Versions of the routing state that the gateway has not applied.",
            gateway -> (double) gateway.versionsBehind()));
  }

  /** A silent gateway's counters remain true; its gauges do not. */
  private static List<MetricFamilySamples> reported(Reading reading) {
    Set<String> live = reading.status().liveGateways();
    Map<String, List<GatewayMetric>> byName =
        reading.reports().stream()
            .filter(metric -> typeOf(metric) != Type.GAUGE || live.contains(metric.gateway()))
            .collect(
                Collectors.groupingBy(
                    GatewayMetric::name, LinkedHashMap::new, Collectors.toList()));
    return byName.values().stream().map(RoutingMetrics::merged).toList();
  }

  private static MetricFamilySamples merged(List<GatewayMetric> sameName) {
    List<MetricFamilySamples.Sample> samples = new ArrayList<>();
    for (GatewayMetric metric : sameName) {
      for (GatewayMetric.Sample sample : metric.samples()) {
        Map<String, String> labels = new TreeMap<>(sample.labels());
        labels.put("gateway", metric.gateway());
        samples.add(
            new MetricFamilySamples.Sample(
                sample.name(),
                List.copyOf(labels.keySet()),
                List.copyOf(labels.values()),
                sample.value()));
      }
    }
    GatewayMetric first = sameName.get(0);
    return new MetricFamilySamples(first.name(), typeOf(first), first.help(), samples);
  }

  private static Type typeOf(GatewayMetric metric) {
    return switch (metric.type()) {
      case "counter" -> Type.COUNTER;
      case "histogram" -> Type.HISTOGRAM;
      default -> Type.GAUGE;
    };
  }

  private static MetricFamilySamples flag(String name, String help, boolean value) {
    return new GaugeMetricFamily(name, help, value ? 1 : 0);
  }

  private record Labelled<T>(String label, List<T> items, Function<T, String> nameOf) {
    MetricFamilySamples gauge(String name, String help, ToDoubleFunction<T> valueOf) {
      GaugeMetricFamily family = new GaugeMetricFamily(name, help, List.of(label));
      items.forEach(
          item -> family.addMetric(List.of(nameOf.apply(item)), valueOf.applyAsDouble(item)));
      return family;
    }
  }
}
