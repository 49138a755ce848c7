package dev.switchback.incident;

import java.time.Duration;
import java.util.Iterator;
import java.util.function.LongUnaryOperator;

/**
 * When the failures began that took a channel out. Going back from that moment, a failure scores 1
 * and every attempt costs 0.1, as in the gateway's own failure score. The onset is where the score
 * is highest: the start of the stretch in which more than a tenth of the attempts failed.
 */
final class Onset {
  static final Duration FARTHEST = Duration.ofHours(1);

  /** A failure that so long a quiet follows led to nothing. */
  static final Duration LONGEST_QUIET = Duration.ofMinutes(5);

  private static final int FAILURE = 9;
  private static final int SERVED = -1;

  /** This far below its best, the score is among the channel's ordinary traffic. */
  private static final int CLEARLY_WORKING = 30;

  private static final int FARTHEST_UNGUARDED_S = 60;

  /** The score at which a gateway convicts. */
  static final int CONVICTING_FAILURES = 12;

  private Onset() {}

  /** The trips are those begun before the channel went out, newest first. */
  static long ofPayments(String channel, long outMs, Iterator<Trip> trips) {
    long onsetMs = outMs;
    long failureMs = outMs;
    int score = 0;
    int best = 0;
    while (best - score < CLEARLY_WORKING && trips.hasNext()) {
      Trip trip = trips.next();
      if (failureMs - trip.createdMs() > LONGEST_QUIET.toMillis()) {
        break;
      }
      Trip.Result result = resultOn(channel, trip);
      if (result == Trip.Result.SERVED) {
        score += SERVED;
      } else if (result == Trip.Result.FAULT) {
        score += FAILURE;
        failureMs = trip.createdMs();
      }
      if (score > best) {
        best = score;
        onsetMs = failureMs;
      }
    }
    return onsetMs;
  }

  private static Trip.Result resultOn(String channel, Trip trip) {
    if (trip.channel().equals(channel)) {
      return trip.result();
    }
    return trip.left().contains(channel) ? Trip.Result.FAULT : Trip.Result.NONE;
  }

  /**
   * Of unguarded requests only the failures are counted, by the second. So this goes back as far as
   * it takes to hold those that can have led to the outage.
   *
   * @param failuresSince counts from the second of a time until the channel went out
   */
  static long ofUnguarded(long outMs, long mostFailures, LongUnaryOperator failuresSince) {
    long late = outMs / 1000;
    long early = late - FARTHEST_UNGUARDED_S;
    long wanted = Math.min(mostFailures, failuresSince.applyAsLong(early * 1000));
    if (wanted == 0) {
      return outMs;
    }
    while (early < late) {
      long middle = (early + late + 1) / 2;
      if (failuresSince.applyAsLong(middle * 1000) >= wanted) {
        early = middle;
      } else {
        late = middle - 1;
      }
    }
    return early * 1000;
  }
}
