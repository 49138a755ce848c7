package dev.switchback.report;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;

/**
 * How many more of a route's shifted attempts succeeded than would have by the configured weights.
 *
 * <p>This is self-normalised inverse-propensity weighting. An attempt stands for w attempts by
 * weight, and a is 1 if it succeeded. Of n attempts, the rate is m = Σa / n, the rate by weight is
 * v = Σwa / Σw, and the gain is n(m - v). Dividing by Σw rather than n takes out the luck of how
 * many attempts were explored, which is most of the error when the channels differ widely. The
 * variance is the delta method's: Σ((a - m) - (a - v)wn / Σw)².
 */
final class GainEstimator {
  /** Fewer say next to nothing about a channel. */
  static final int LEAST_EXPLORED = 10;

  private static final double Z_95 = 1.96;

  /** Both are in payments. The truth is within the margin about 19 times in 20. */
  record Estimate(double gain, double margin) {}

  private final List<Shifted> groups;

  GainEstimator(List<Shifted> groups) {
    this.groups = List.copyOf(groups);
  }

  long attempts() {
    return count(group -> true);
  }

  long succeeded() {
    return count(Shifted::succeeded);
  }

  long explored() {
    return count(Shifted::isExplored);
  }

  /** Empty while too few attempts were explored. */
  Optional<Estimate> estimate() {
    if (explored() < LEAST_EXPLORED) {
      return Optional.empty();
    }
    double attempts = attempts();
    double weighted = sum(groups, Shifted::standsFor);
    double rate = succeeded() / attempts;
    double rateByWeight = sum(groups, group -> group.standsFor() * outcome(group)) / weighted;
    ToDoubleFunction<Shifted> influence =
        group ->
            (outcome(group) - rate)
                - (outcome(group) - rateByWeight) * group.standsFor() * attempts / weighted;
    double variance = sum(withDoubt(), group -> Math.pow(influence.applyAsDouble(group), 2));
    return Optional.of(new Estimate(attempts * (rate - rateByWeight), Z_95 * Math.sqrt(variance)));
  }

  /**
   * A few explored attempts often all end alike, which would look like certainty. So the variance
   * counts one more success and one more failure, each as heavy as the heaviest attempt.
   */
  private List<Shifted> withDoubt() {
    long heaviest = groups.stream().mapToLong(Shifted::shareRatio).max().orElseThrow();
    String route = groups.get(0).route();
    List<Shifted> all = new ArrayList<>(groups);
    all.add(new Shifted(route, heaviest, true, 1));
    all.add(new Shifted(route, heaviest, false, 1));
    return all;
  }

  private long count(Predicate<Shifted> which) {
    return groups.stream().filter(which).mapToLong(Shifted::count).sum();
  }

  private static double sum(List<Shifted> groups, ToDoubleFunction<Shifted> ofOneAttempt) {
    return groups.stream().mapToDouble(one -> one.count() * ofOneAttempt.applyAsDouble(one)).sum();
  }

  private static int outcome(Shifted group) {
    return group.succeeded() ? 1 : 0;
  }
}
