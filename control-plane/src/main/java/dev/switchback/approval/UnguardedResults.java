package dev.switchback.approval;

import dev.switchback.approval.learner.Results;
import dev.switchback.routing.GatewayMetric;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** What the gateways' counters say of payments that never reach the journal. For one thread. */
final class UnguardedResults {
  private static final String COUNTER = "switchback_unguarded_results_total";
  private static final String RETRY = "retry_";

  /** The route is given by its name. */
  record Source(String route, String channel, boolean followsDecline) {}

  /** By gateway, and then by labels. */
  private Map<String, Map<Map<String, String>, Long>> last = Map.of();

  /** A gateway's first report gives nothing, since nobody knows how old its counts are. */
  Map<Source, Results> growth(List<GatewayMetric> reports) {
    Map<String, Map<Map<String, String>, Long>> now = new HashMap<>();
    for (GatewayMetric family : reports) {
      Map<Map<String, String>, Long> counts =
          now.computeIfAbsent(family.gateway(), any -> new HashMap<>());
      if (family.name().equals(COUNTER)) {
        family.samples().forEach(sample -> counts.put(sample.labels(), (long) sample.value()));
      }
    }
    Map<Source, Results> growth = new HashMap<>();
    now.forEach(
        (gateway, counts) ->
            counts.forEach(
                (labels, count) -> {
                  long grown = count - last.getOrDefault(gateway, counts).getOrDefault(labels, 0L);
                  if (grown > 0) {
                    add(growth, labels, grown);
                  }
                }));
    last = now;
    return growth;
  }

  private static void add(Map<Source, Results> growth, Map<String, String> labels, long count) {
    String result = labels.getOrDefault("result", "");
    Source source =
        new Source(
            labels.getOrDefault("route", ""),
            labels.getOrDefault("channel", ""),
            result.startsWith(RETRY));
    Results results =
        switch (result.replace(RETRY, "")) {
          case "approved" -> new Results(count, 0, 0, 0);
          case "declined" -> new Results(0, count, 0, 0);
          default -> new Results(0, 0, 0, count);
        };
    growth.merge(source, results, Results::plus);
  }
}
