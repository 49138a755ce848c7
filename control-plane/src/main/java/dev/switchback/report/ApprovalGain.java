package dev.switchback.report;

import dev.switchback.report.GainEstimator.Estimate;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What {@code prefer: approval} is estimated to have gained on a route, as the API gives it.
 *
 * @param route its name, or its id if it is not {@code configured} any more
 * @param attempts the first attempts made while its shares were shifted
 * @param explored those of them on a channel that had less than its weight
 * @param estimatedGain in payments; absent, like its margin, while too few were explored
 * @param estimate always true, so that no reader of the JSON takes the gain for a count
 */
public record ApprovalGain(
    String route,
    boolean configured,
    long attempts,
    long succeeded,
    long explored,
    @Nullable Long estimatedGain,
    @Nullable Long margin,
    boolean estimate) {

  static ApprovalGain of(String route, boolean configured, List<Shifted> groups) {
    GainEstimator estimator = new GainEstimator(groups);
    Optional<Estimate> estimate = estimator.estimate();
    return new ApprovalGain(
        route,
        configured,
        estimator.attempts(),
        estimator.succeeded(),
        estimator.explored(),
        estimate.map(one -> Math.round(one.gain())).orElse(null),
        estimate.map(one -> (long) Math.ceil(one.margin())).orElse(null),
        true);
  }
}
