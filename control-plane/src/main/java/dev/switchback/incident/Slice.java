package dev.switchback.incident;

import java.time.Duration;

/** The attempts begun from one time until just before another. */
record Slice(long fromMs, long toMs) {
  private static final long MOST_OVERHANG_MS = Duration.ofDays(1).toMillis();

  boolean holds(Trip trip) {
    return fromMs <= trip.createdMs() && trip.createdMs() < toMs;
  }

  boolean overlaps(Slice other) {
    return fromMs < other.toMs && (other.fromMs < toMs || other.fromMs == fromMs);
  }

  /** All of it, unless a day's report would then have to read the months that a channel was off. */
  Slice countedFor(Slice period) {
    boolean isNear =
        fromMs + MOST_OVERHANG_MS >= period.fromMs && toMs - MOST_OVERHANG_MS <= period.toMs;
    return isNear ? this : new Slice(Math.max(fromMs, period.fromMs), Math.min(toMs, period.toMs));
  }
}
