package dev.switchback.reconcile;

import java.time.Instant;
import java.time.LocalDate;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The result of holding one day's statement against the journal.
 *
 * @param complete whether it is the last word on its day, so that the daily run is done with it
 * @param listsAllPayments whether the statement was of the whole day, and not of refunds alone
 * @param listsAllRefunds the same, and not of payments alone
 * @param statement absent when no statement could be read
 * @param matched the rows of the orders that have no difference; absent from older runs too
 * @param byKind absent where {@code matched} is
 * @param settled how many open payments the statement's rows settled
 */
public record Run(
    String channel,
    LocalDate date,
    Status status,
    boolean complete,
    boolean listsAllPayments,
    boolean listsAllRefunds,
    Instant finishedAt,
    @Nullable Takings statement,
    @Nullable Takings matched,
    long differenceCount,
    @Nullable Map<Difference.Kind, Breakdown.OfKind> byKind,
    long settled,
    long settledRefunds,
    @Nullable String detail,
    @Nullable Acceptance accepted,
    @Nullable Retry failedRetry) {
  public enum Status {
    MATCHED,
    DIFFERENCES,
    NO_TRADES,
    NOT_READY,
    FAILED;

    public boolean compared() {
      return this != NOT_READY && this != FAILED;
    }
  }

  /** Somebody has looked into the differences, which ends their alert. */
  public record Acceptance(String by, Instant at, String reason) {}

  /** The last try to complete this run, which read no statement. */
  public record Retry(Instant at, String cause) {}

  static Run uncompared(StatementDay day, Status status, Instant at, @Nullable String reason) {
    return new Run(
        day.channel(),
        day.date(),
        status,
        false,
        false,
        false,
        at,
        null,
        null,
        0,
        null,
        0,
        0,
        reason,
        null,
        null);
  }

  /** Why nothing was compared. */
  public String cause() {
    return (status == Status.NOT_READY ? "not ready: " : "") + detail;
  }

  /** Neither a failure nor a part of the day takes the place of something better. */
  boolean replaces(Run earlier) {
    return (complete || !earlier.complete) && (status.compared() || !earlier.status.compared());
  }

  Instant lastTriedAt() {
    return failedRetry == null ? finishedAt : failedRetry.at();
  }

  Run withAcceptance(Acceptance acceptance) {
    return with(statement, acceptance, failedRetry);
  }

  Run withFailedRetry(Run failed) {
    return with(statement, accepted, new Retry(failed.finishedAt, failed.cause()));
  }

  /** The first release stored no currency with a run, which is then the configured one. */
  Run in(@Nullable String configured) {
    return statement == null || byKind != null
        ? this
        : with(statement.in(configured), accepted, failedRetry);
  }

  private Run with(
      @Nullable Takings takings, @Nullable Acceptance acceptance, @Nullable Retry retry) {
    return new Run(
        channel,
        date,
        status,
        complete,
        listsAllPayments,
        listsAllRefunds,
        finishedAt,
        takings,
        matched,
        differenceCount,
        byKind,
        settled,
        settledRefunds,
        detail,
        acceptance,
        retry);
  }

  public long openDifferences() {
    return accepted == null ? differenceCount : 0;
  }
}
