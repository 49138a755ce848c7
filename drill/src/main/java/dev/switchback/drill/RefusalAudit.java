package dev.switchback.drill;

import static java.util.stream.Collectors.groupingBy;

import dev.switchback.drill.ScheduledFault.Part;
import dev.switchback.drill.Trace.Outcome;
import dev.switchback.drill.Trace.Request;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.List;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;

/**
 * Finds the orders that were refused for longer than is promised. Of a run of like refusals, only
 * the time counts in which no fault could explain them.
 */
final class RefusalAudit {
  /** For a failover or an election, the check of Redis, and a trial of a channel. */
  static final long RECOVERY_MS = 5000;

  /** Twice {@code redis.timeout}: a busy machine may refuse now and then. */
  static final long LONGEST_HICCUP_MS = 2000;

  /** In the drill's configuration: a deadline, its lease, the grace, a wait and a query. */
  static final long LONGEST_LOCK_MS = 3000 + 2000 + 2000 + 4000 + 2000;

  static final long RETENTION_MS = 20_000;

  /** The time in which a fault may cause refusals, and whose they are. */
  private record Outage(Part part, long startMs, long endMs) {}

  private RefusalAudit() {}

  /** The faults are in the order of their starts. */
  static Audit.Check of(
      Collection<Request> requests, List<ScheduledFault> faults, NavigableSet<Long> refillingMs) {
    List<Outage> outages = outages(faults, refillingMs);
    List<String> cases =
        requests.stream().collect(groupingBy(Request::order)).values().stream()
            .flatMap(own -> breach(own, outages).stream())
            .sorted()
            .toList();
    return new Audit.Check(
        "No payment is refused for longer than promised", "orders refused for too long", cases);
  }

  /** While Redis is checked or refilled, a new order too needs the journal. */
  private static List<Outage> outages(List<ScheduledFault> faults, NavigableSet<Long> refillingMs) {
    List<Outage> outages = new ArrayList<>();
    long checkedMs = Long.MIN_VALUE;
    for (ScheduledFault fault : faults) {
      Part part = fault.kind().part;
      long startMs = fault.startMs();
      long endMs = fault.endMs() + RECOVERY_MS;
      boolean meetsRefill = !refillingMs.subSet(startMs - RECOVERY_MS, startMs).isEmpty();
      if (part == Part.REDIS) {
        checkedMs = endMs;
      } else if (part == Part.JOURNAL && (startMs < checkedMs || meetsRefill)) {
        part = Part.REDIS;
      }
      outages.add(new Outage(part, startMs, endMs));
    }
    return outages;
  }

  private static Optional<String> breach(List<Request> own, List<Outage> outages) {
    own.sort(Comparator.comparingLong(Request::sentMs));
    Outcome before = Outcome.CONCLUDED;
    boolean isNewOrder = true;
    long fromMs = Long.MAX_VALUE;
    for (Request request : own) {
      Outcome outcome = request.outcome();
      long sentMs = request.sentMs();
      // Even a refused request may have left an attempt, which leaves Redis in its time.
      isNewOrder &= outcome == own.get(0).outcome() && sentMs - own.get(0).sentMs() < RETENTION_MS;
      Set<Part> excuses = excuses(outcome, isNewOrder);
      // A lock lasts from one refusal to the next. An outage may have ended between them.
      boolean isLock = outcome == Outcome.LOCKED;
      boolean counts =
          outcome.isRefusal()
              && (isLock || unexplainedMs(sentMs, sentMs + 1, outages, excuses) > 0);
      if (!counts || outcome != before) {
        fromMs = Long.MAX_VALUE;
      }
      before = outcome;
      if (counts) {
        fromMs = Math.min(fromMs, request.answeredMs());
        long unexplainedMs = unexplainedMs(fromMs, sentMs, outages, excuses);
        if (unexplainedMs > (isLock ? LONGEST_LOCK_MS : LONGEST_HICCUP_MS)) {
          return Optional.of(
              "%s%d: %s from %d to %d ms, of which no fault explains %d ms"
                  .formatted(
                      Customer.ORDER_PREFIX,
                      request.order(),
                      outcome,
                      fromMs,
                      sentMs,
                      unexplainedMs));
        }
      }
    }
    return Optional.empty();
  }

  /** A new order needs neither a daemon nor the database. One that comes again may. */
  private static Set<Part> excuses(Outcome refusal, boolean isNewOrder) {
    return switch (refusal) {
      case NO_CHANNEL -> EnumSet.of(Part.CHANNEL, Part.SERVICE);
      case UNAVAILABLE ->
          isNewOrder ? EnumSet.of(Part.REDIS) : EnumSet.of(Part.REDIS, Part.JOURNAL);
      default -> EnumSet.of(Part.REDIS, Part.JOURNAL, Part.CHANNEL);
    };
  }

  private static long unexplainedMs(
      long fromMs, long untilMs, List<Outage> outages, Set<Part> excuses) {
    long sumMs = 0;
    long atMs = fromMs;
    for (Outage outage : outages) {
      if (excuses.contains(outage.part()) && outage.startMs() < untilMs) {
        sumMs += Math.max(0, outage.startMs() - atMs);
        atMs = Math.max(atMs, outage.endMs());
      }
    }
    return sumMs + Math.max(0, untilMs - atMs);
  }
}
