package dev.switchback.routing;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * A channel's attempts, summed over the gateways since each started. Rates come from the difference
 * of two readings; a count falls when a gateway restarts or is forgotten.
 *
 * @param requests by outcome
 * @param latencyBuckets how many took at most so many seconds
 */
public record Traffic(
    Map<String, Long> requests,
    long latencyCount,
    double latencySumMs,
    Map<String, Long> latencyBuckets) {
  private static final String REQUESTS = "switchback_requests_total";
  private static final String DURATION = "switchback_request_duration_seconds";

  public long successes() {
    return requests.getOrDefault("success", 0L);
  }

  public long failures() {
    return requests.getOrDefault("failure", 0L) + requests.getOrDefault("not_sent", 0L);
  }

  public static Map<String, Traffic> byChannel(List<GatewayMetric> metrics) {
    Map<String, Tally> tallies = new HashMap<>();
    for (GatewayMetric metric : metrics) {
      for (GatewayMetric.Sample sample : metric.samples()) {
        String channel = sample.labels().get("channel");
        if (channel != null) {
          tallies.computeIfAbsent(channel, unused -> new Tally()).add(sample);
        }
      }
    }
    Map<String, Traffic> traffic = new HashMap<>();
    tallies.forEach(
        (channel, sum) ->
            traffic.put(channel, new Traffic(sum.requests, sum.count, sum.millis, sum.buckets)));
    return traffic;
  }

  private static final class Tally {
    final Map<String, Long> requests = new TreeMap<>();
    final Map<String, Long> buckets = new LinkedHashMap<>();
    long count;
    double millis;

    void add(GatewayMetric.Sample sample) {
      long whole = Math.round(sample.value());
      switch (sample.name()) {
        case REQUESTS ->
            requests.merge(sample.labels().getOrDefault("outcome", ""), whole, Long::sum);
        case DURATION + "_bucket" ->
            buckets.merge(sample.labels().getOrDefault("le", ""), whole, Long::sum);
        case DURATION + "_count" -> count += whole;
        case DURATION + "_sum" -> millis += sample.value() * 1000;
        default -> {}
      }
    }
  }
}
