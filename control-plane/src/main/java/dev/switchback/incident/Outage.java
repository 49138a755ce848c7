package dev.switchback.incident;

import dev.switchback.incident.Incident.Cause;
import dev.switchback.incident.Incident.Ending;
import org.jspecify.annotations.Nullable;

/**
 * An incident's time and cause, without its figures.
 *
 * @param earliestMs when the channel's last outage ended; this one cannot begin sooner
 * @param fromMs where its failures began; until that has been looked for, when it was first noticed
 * @param toMs {@link #OPEN} while it lasts
 */
record Outage(
    String channel,
    long earliestMs,
    long fromMs,
    long outMs,
    long toMs,
    Cause cause,
    String reason,
    dev.switchback.routing.@Nullable Cause reasonCause,
    @Nullable String by,
    Ending ending) {
  static final long OPEN = Long.MAX_VALUE;

  Outage begunAt(long ms) {
    return new Outage(channel, earliestMs, ms, outMs, toMs, cause, reason, reasonCause, by, ending);
  }

  Outage notBefore(long ms) {
    return new Outage(
        channel,
        Math.max(earliestMs, ms),
        fromMs,
        outMs,
        toMs,
        cause,
        reason,
        reasonCause,
        by,
        ending);
  }

  Outage endedAt(long ms, Ending how) {
    return new Outage(channel, earliestMs, fromMs, outMs, ms, cause, reason, reasonCause, by, how);
  }

  Outage reopened() {
    return endedAt(OPEN, Ending.ONGOING);
  }

  boolean isOpen() {
    return toMs == OPEN;
  }

  /** Before its onset has been looked for: whether it was first noticed as a fault on a route. */
  boolean beganOnRoute() {
    return fromMs < outMs || isOnRoute();
  }

  boolean isOnRoute() {
    return cause == Cause.ROUTE_FAILING || cause == Cause.SUSPENDED;
  }

  /** Whether nobody chose it. */
  boolean isFault() {
    return isFault(cause);
  }

  static boolean isFault(Cause cause) {
    return cause != Cause.OPERATOR && cause != Cause.MAINTENANCE;
  }

  /** Whether failures can have led to it. */
  boolean hasLeadIn() {
    return cause != Cause.MAINTENANCE && cause != Cause.UNRECORDED;
  }
}
