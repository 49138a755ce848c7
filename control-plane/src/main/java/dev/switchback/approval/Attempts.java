package dev.switchback.approval;

import dev.switchback.payment.PaymentState;
import java.util.List;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** What the learning reads in the journal. Times are on Redis's clock. */
interface Attempts {
  /** One channel's attempts on one route. */
  record Lane(String route, String channel) {}

  record Attempt(
      long createdMs, PaymentState state, @Nullable String segment, boolean followsDecline) {}

  /** When the newest change in the journal was made, or 0. */
  long newestChangeMs();

  /** Of those begun from {@code fromMs} and before {@code toMs}, the newest. */
  List<Attempt> begun(Lane lane, long fromMs, long toMs, int most);

  /**
   * When the oldest was begun that is IN_FLIGHT, or PENDING, and not older than that state's time.
   */
  OptionalLong oldestOpen(Lane lane, long inFlightSinceMs, long pendingSinceMs);

  /** How long its latest successes took, the newest first. */
  List<Long> millisToSucceed(Lane lane);
}
