package dev.switchback.approval.learner;

/**
 * An approval rate, and how many attempts it rests on.
 *
 * @param least the rate if no untold attempt was paid
 * @param most the rate if all of them were
 * @param burst the most that were unpaid in a row
 */
record Evidence(double attempts, double least, double most, double burst) {
  static final Evidence NONE = new Evidence(0, 0, 1, 0);

  /** So many declines in a row can be one customer's, or one moment's. */
  private static final int LONGEST_BURST = 25;

  /** As it would stand had there been no burst. */
  Evidence forgiven() {
    double left = attempts - Math.min(Math.min(burst, LONGEST_BURST), attempts * (1 - most));
    return left < 1
        ? NONE
        : new Evidence(left, least * attempts / left, Math.min(1, most * attempts / left), 0);
  }

  Evidence atLeast() {
    return new Evidence(attempts, least, least, burst);
  }

  /** By how much this rate is above the other, with every doubt in the other's favour. */
  double gapTo(Evidence other) {
    return least - other.most;
  }

  /**
   * That gap in standard deviations, or 0. It is the root of the likelihood-ratio statistic, which
   * holds for rates near 0 and 1, where the normal approximation does not.
   */
  double leadOver(Evidence other) {
    if (gapTo(other) <= 0 || attempts == 0 || other.attempts == 0) {
      return 0;
    }
    double pooled = (attempts * least + other.attempts * other.most) / (attempts + other.attempts);
    double statistic =
        attempts * divergence(least, pooled) + other.attempts * divergence(other.most, pooled);
    return Math.sqrt(2 * Math.max(0, statistic));
  }

  private static double divergence(double seen, double expected) {
    return term(seen, expected) + term(1 - seen, 1 - expected);
  }

  private static double term(double seen, double expected) {
    return seen <= 0 || expected <= 0 ? 0 : seen * Math.log(seen / expected);
  }
}
