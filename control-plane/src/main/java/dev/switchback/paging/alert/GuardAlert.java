package dev.switchback.paging.alert;

import dev.switchback.routing.GatewayMetric;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * When {@code GuardUnavailable} fires: while refusals keep coming, and from the first one for as
 * long as Redis stays unchecked, however rare payments are. One thread shows it each reading.
 */
public final class GuardAlert {
  public static final Sight BLIND = Sight.blindTo(Alert.GUARD_UNAVAILABLE);

  /** Shorter than the alert's patience, so that the refusals of one restart page nobody. */
  private static final Duration RECENT = Duration.ofSeconds(20);

  private static final Set<String> COUNTERS =
      Set.of("switchback_guard_requests_total", "switchback_refund_requests_total");

  private Map<String, Double> refusalsByGateway = Map.of();
  private @Nullable Instant firstLook;
  private Instant lastRefusal = Instant.MIN;
  private boolean hasRefusedUnchecked;

  public Sight look(List<GatewayMetric> reports, boolean isUnchecked, Instant now) {
    if (firstLook == null) {
      firstLook = now;
    }
    boolean hasRefused = takeCounts(reports);
    if (hasRefused) {
      lastRefusal = now;
    }
    hasRefusedUnchecked = isUnchecked && (hasRefusedUnchecked || hasRefused);
    if (hasRefusedUnchecked || isRecent(lastRefusal, now)) {
      String cause =
          isUnchecked
              ? "Cause: Redis is not yet checked against the journal; the daemon's /readyz says more"
              : "Cause: the gateways' error log names it";
      List<String> details = List.of(cause, "Traffic: guarded requests get 503, and are not sent");
      return Sight.of(
          List.of(new Page(Alert.GUARD_UNAVAILABLE, Map.of(), details, "switchback status")));
    }
    return isUnchecked || isRecent(firstLook, now) ? BLIND : Sight.of(List.of());
  }

  private static boolean isRecent(Instant then, Instant now) {
    return !now.isBefore(then) && now.isBefore(then.plus(RECENT));
  }

  /** Returns whether one has risen. A gateway's first count may be of any age. */
  private boolean takeCounts(List<GatewayMetric> reports) {
    Map<String, Double> counts = new HashMap<>();
    reports.forEach(metric -> counts.merge(metric.gateway(), refusals(metric), Double::sum));
    Map<String, Double> before = refusalsByGateway;
    refusalsByGateway = counts;
    return counts.entrySet().stream()
        .anyMatch(
            count -> count.getValue() > before.getOrDefault(count.getKey(), Double.MAX_VALUE));
  }

  private static double refusals(GatewayMetric metric) {
    return metric.samples().stream()
        .filter(sample -> COUNTERS.contains(sample.name()))
        .filter(sample -> "unavailable".equals(sample.labels().get("result")))
        .mapToDouble(GatewayMetric.Sample::value)
        .sum();
  }
}
