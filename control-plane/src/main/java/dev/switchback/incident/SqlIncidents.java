package dev.switchback.incident;

import dev.switchback.sql.Database;
import dev.switchback.tally.Counted;
import dev.switchback.tally.SqlTallies;
import dev.switchback.tally.Sum;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** Works the incidents out anew each time, since a late payment changes their figures. */
public final class SqlIncidents implements Incidents {
  /** Attempts and events bear Redis's time, which may be ahead of this daemon's. */
  private static final long CLOCK_MARGIN_MS = 3_600_000;

  private final SqlOutages stored;
  private final SqlTrips trips;
  private final SqlTallies tallies;
  private final InstantSource clock;

  public SqlIncidents(Database database, InstantSource clock) {
    stored = new SqlOutages(new SqlEvents(database), new SqlRouteFaults(database));
    trips = new SqlTrips(database);
    tallies = new SqlTallies(database);
    this.clock = clock;
  }

  @Override
  public List<Incident> during(Instant start, Instant end) {
    Slice period = new Slice(start.toEpochMilli(), end.toEpochMilli());
    long nowMs = clock.millis();
    // One that goes out after the period may have begun in it, and its neighbours share orders.
    long marginMs = Onset.FARTHEST.toMillis();
    List<Outage> outages =
        stored.around(new Slice(period.fromMs() - marginMs, period.toMs() + marginMs)).stream()
            .map(this::fromItsOnset)
            .sorted(Comparator.comparingLong(Outage::fromMs).thenComparing(Outage::channel))
            .toList();
    Blame blame = new Blame(outages);
    List<Incident> incidents = new ArrayList<>();
    for (Outage outage : outages) {
      if (spanOf(outage, Math.max(nowMs, outage.outMs()) + 1).overlaps(period)) {
        Slice whole = spanOf(outage, nowMs + CLOCK_MARGIN_MS);
        Slice counted = whole.countedFor(period);
        Account account = new Account(outage, blame, new Figures());
        count(account, counted, outages);
        // A failing route names all of its channels, also one that it never used.
        if (outage.cause() != Incident.Cause.ROUTE_FAILING || account.figures().showsHarm()) {
          incidents.add(account.figures().of(outage, !counted.equals(whole), nowMs));
        }
      }
    }
    return incidents;
  }

  private static Slice spanOf(Outage outage, long openUntilMs) {
    return new Slice(outage.fromMs(), outage.isOpen() ? openUntilMs : outage.toMs());
  }

  private Outage fromItsOnset(Outage outage) {
    if (!outage.hasLeadIn()) {
      return outage;
    }
    String channel = outage.channel();
    long outMs = outage.fromMs();
    long earliestMs = Math.max(outage.earliestMs(), outMs - Onset.FARTHEST.toMillis());
    Slice before = new Slice(earliestMs, outMs);
    List<String> routes = new ArrayList<>(List.of(SqlTrips.ANY_ROUTE));
    if (outage.beganOnRoute()) {
      // The channel's successes on a busier route would hide its failures.
      routes.addAll(trips.failingRoutes(channel, before));
    }
    long guarded = outMs;
    for (String route : routes) {
      guarded =
          Math.min(
              guarded, Onset.ofPayments(channel, outMs, trips.backwards(channel, route, before)));
    }
    long unguarded =
        Onset.ofUnguarded(
            outMs,
            // Nothing stops the requests of a failing route, so any number may have failed.
            outage.beganOnRoute() ? Long.MAX_VALUE : Onset.CONVICTING_FAILURES,
            fromMs -> {
              Sum sum = tallied(channel, new Slice(Math.max(earliestMs, fromMs), outMs + 1));
              return sum.of(Counted.WRITE_FAILED) + sum.of(Counted.WRITE_FAILED_OVER);
            });
    return outage.begunAt(Math.max(earliestMs, Math.min(guarded, unguarded)));
  }

  private void count(Account account, Slice slice, List<Outage> outages) {
    String channel = account.outage().channel();
    Figures figures = account.figures();
    trips.troubledOrders(channel, slice, account::addFailures);
    trips.moved(slice, account::addMoved);
    trips.diverted(
        channel,
        slice,
        some -> figures.addRerouted(some.isPaid(), some.count(), some.currency(), some.amount()));
    for (Outage other : outages) {
      Slice shared =
          new Slice(Math.max(slice.fromMs(), other.fromMs()), Math.min(slice.toMs(), other.toMs()));
      if (!other.channel().equals(channel) && shared.fromMs() < shared.toMs()) {
        trips.troubledAfter(channel, other.channel(), shared, account::takeBackIfFailed);
      }
    }
    figures.take(tallied(channel, slice));
  }

  private Sum tallied(String channel, Slice slice) {
    return tallies.sum(
        channel, Instant.ofEpochMilli(slice.fromMs()), Instant.ofEpochMilli(slice.toMs()));
  }
}
