package dev.switchback.reconcile;

import dev.switchback.Refusal;
import dev.switchback.files.ScratchFolder;
import dev.switchback.payment.Observation;
import dev.switchback.payment.Outcome;
import dev.switchback.reconcile.Run.Status;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Clock;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.DoubleConsumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Fetches a day's statement, compares it, and stores the run, however it ends. */
public record Reconciler(
    Bookings bookings,
    Runs runs,
    Function<Observation, Outcome> stateMachine,
    Clock clock,
    Lock turn) {
  private static final int MOST_ROUNDS = 10;

  /** For a process that makes one run. Others share a turn, since comparing takes much memory. */
  public Reconciler(
      Bookings bookings, Runs runs, Function<Observation, Outcome> stateMachine, Clock clock) {
    this(bookings, runs, stateMachine, clock, new ReentrantLock());
  }

  public Runs.Stored reconcile(StatementDay day, StatementSource source, DoubleConsumer progress) {
    Runs.Stored made = make(day, source, progress);
    runs.sweep();
    return made;
  }

  /** Another day that is stored meanwhile may list the same order, so this one is compared anew. */
  private Runs.Stored make(StatementDay day, StatementSource source, DoubleConsumer progress) {
    long id = runs.begin(day.channel(), day.date());
    try (ScratchFolder scratch = ScratchFolder.create("switchback-reconcile")) {
      StatementSource.Fetched fetched = source.fetch(day, scratch.path());
      if (fetched instanceof StatementSource.NotReady notReady) {
        return finish(id, uncompared(day, Status.NOT_READY, notReady.reason()));
      }
      Statement statement =
          fetched instanceof StatementSource.Found found ? found.statement() : null;
      Settler settler = new Settler(day, stateMachine);
      for (int round = 0; round < MOST_ROUNDS; round++) {
        turn.lock();
        try {
          long version = runs.versionOfOtherDays(day.channel(), day.date());
          Run run = compare(id, day, statement, settler, scratch.path(), progress);
          if (runs.finishUnlessOvertaken(id, run, version)) {
            return new Runs.Stored(id, run);
          }
        } finally {
          turn.unlock();
        }
        id = runs.begin(day.channel(), day.date());
      }
      throw new Refusal("other days of this channel were being reconciled all along; run it again");
    } catch (Refusal e) {
      return finish(id, uncompared(day, Status.FAILED, e.getMessage()));
    } catch (IOException | UncheckedIOException e) {
      return finish(
          id, uncompared(day, Status.FAILED, "cannot use the temporary folder: " + e.getMessage()));
    }
  }

  private Runs.Stored finish(long id, Run run) {
    runs.finish(id, run);
    return new Runs.Stored(id, run);
  }

  private Run compare(
      long id,
      StatementDay day,
      @Nullable Statement statement,
      Settler settler,
      Path scratch,
      DoubleConsumer progress)
      throws IOException {
    Comparison comparison = new Comparison(day, id, bookings, runs, settler);
    boolean dayIsOver = !clock.instant().isBefore(day.end());
    Reading.Result read = comparison.run(statement, scratch, progress);
    String shortfall = dayIsOver ? comparison.shortfall() : "the day is not over";
    Findings findings = comparison.findings();
    Status agreed = read.hasRows() ? Status.MATCHED : Status.NO_TRADES;
    return new Run(
        day.channel(),
        day.date(),
        findings.breakdown().count() > 0 ? Status.DIFFERENCES : agreed,
        shortfall == null,
        dayIsOver && read.listsPayments(),
        dayIsOver && read.listsRefunds(),
        clock.instant(),
        read.takings().in(findings.currency()),
        findings.matched(),
        findings.breakdown().count(),
        findings.breakdown().byKind(),
        settler.settled(),
        settler.settledRefunds(),
        shortfall == null ? comparison.caveat() : "incomplete: " + shortfall,
        null,
        null);
  }

  private Run uncompared(StatementDay day, Status status, @Nullable String reason) {
    return Run.uncompared(day, status, clock.instant(), reason);
  }
}
