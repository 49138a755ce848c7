package dev.switchback.approval;

import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * How long a channel's PENDING payment is waited for.
 *
 * @param hearsInTime a payment that is still PENDING then is taken as unpaid. Otherwise its success
 *     may simply not have been told.
 */
record Patience(long millis, boolean hearsInTime) {
  private static final Patience DEAF = new Patience(0, false);
  static final int ENOUGH_SUCCESSES = 20;
  private static final int LATEST_SUCCESSES = 5;
  private static final long LEAST_MS = Duration.ofSeconds(2).toMillis();
  private static final long FIRST_MS = Duration.ofMinutes(2).toMillis();
  private static final long MOST_MS = Duration.ofMinutes(5).toMillis();

  /** Until the channel has had enough successes to tell. */
  static Patience atFirst(boolean canBeAsked) {
    return canBeAsked ? new Patience(FIRST_MS, true) : DEAF;
  }

  /**
   * Twice as long as 19 of 20 successes take, or most of the latest if callbacks have begun to lag.
   * Some channels' are told only by next day's statement.
   *
   * @param millisToSucceed the newest first
   */
  static Optional<Patience> from(List<Long> millisToSucceed) {
    if (millisToSucceed.size() < ENOUGH_SUCCESSES) {
      return Optional.empty();
    }
    long slowMs = quantile(millisToSucceed, 0.95);
    long latelyMs = quantile(millisToSucceed.subList(0, LATEST_SUCCESSES), 0.5);
    long waitMs = Math.max(LEAST_MS, 2 * Math.max(slowMs, latelyMs));
    return Optional.of(slowMs > MOST_MS ? DEAF : new Patience(Math.min(MOST_MS, waitMs), true));
  }

  private static long quantile(List<Long> values, double part) {
    return values.stream().sorted().toList().get((int) (values.size() * part));
  }
}
