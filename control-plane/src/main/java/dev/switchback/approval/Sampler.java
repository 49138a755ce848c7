package dev.switchback.approval;

import dev.switchback.approval.Attempts.Attempt;
import dev.switchback.approval.Attempts.Lane;
import dev.switchback.approval.learner.Results;
import dev.switchback.approval.learner.Sample;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * Reads a route's attempts from the journal, each once and in the order in which they began.
 *
 * <p>It stops before one that may yet end. Declines come at once and successes later, so counting
 * them as they end would blame whichever channel has just been given more traffic.
 */
final class Sampler {
  private static final long ANSWER_MS = 10_000;
  private static final long MEASURE_EVERY_MS = 2000;

  private final List<Lane> lanes;
  private final int mostAtOnce;
  private final Map<Lane, Patience> measured = new HashMap<>();
  private long measuredAtMs;
  private long readToMs;

  /** Where a channel has more than {@code mostAtOnce} to read, its older ones are passed over. */
  Sampler(String route, List<String> channels, long fromMs, int mostAtOnce) {
    lanes = channels.stream().map(channel -> new Lane(route, channel)).toList();
    readToMs = fromMs;
    this.mostAtOnce = mostAtOnce;
  }

  long readToMs() {
    return readToMs;
  }

  /** The journal must have every change before {@code journalledToMs}. */
  List<Sample> next(
      Attempts journal, long newestChangeMs, long journalledToMs, Predicate<String> canBeAsked) {
    if (newestChangeMs < readToMs) {
      readToMs = Math.max(readToMs, journalledToMs);
      return List.of();
    }
    if (Math.abs(journalledToMs - measuredAtMs) >= MEASURE_EVERY_MS) {
      for (Lane lane : lanes) {
        Patience.from(journal.millisToSucceed(lane)).ifPresent(found -> measured.put(lane, found));
      }
      measuredAtMs = journalledToMs;
    }
    long toMs = journalledToMs;
    for (Lane lane : lanes) {
      long inFlightSinceMs = Math.max(readToMs, journalledToMs - ANSWER_MS);
      long pendingSinceMs =
          Math.max(readToMs, journalledToMs - patience(lane, canBeAsked).millis());
      toMs = Math.min(toMs, journal.oldestOpen(lane, inFlightSinceMs, pendingSinceMs).orElse(toMs));
    }
    List<Sample> samples = new ArrayList<>();
    for (Lane lane : toMs > readToMs ? lanes : List.<Lane>of()) {
      Patience patience = patience(lane, canBeAsked);
      for (Attempt attempt : journal.begun(lane, readToMs, toMs, mostAtOnce)) {
        result(attempt, patience)
            .map(result -> sample(attempt, lane, result))
            .ifPresent(samples::add);
      }
    }
    readToMs = Math.max(readToMs, toMs);
    samples.sort(Comparator.comparingLong(Sample::atMs));
    return samples;
  }

  private Patience patience(Lane lane, Predicate<String> canBeAsked) {
    return measured.getOrDefault(lane, Patience.atFirst(canBeAsked.test(lane.channel())));
  }

  private static Sample sample(Attempt attempt, Lane lane, Results result) {
    return new Sample(
        attempt.createdMs(), lane.channel(), attempt.segment(), attempt.followsDecline(), result);
  }

  private static Optional<Results> result(Attempt attempt, Patience patience) {
    return switch (attempt.state()) {
      case SUCCEEDED -> Optional.of(Results.APPROVED);
      case FAILED -> Optional.of(Results.DECLINED);
      case CANCELLED -> Optional.of(Results.ABANDONED);
      case PENDING -> Optional.of(patience.hearsInTime() ? Results.ABANDONED : Results.UNTOLD);
      case IN_FLIGHT, UNKNOWN, RELEASED -> Optional.empty();
    };
  }
}
