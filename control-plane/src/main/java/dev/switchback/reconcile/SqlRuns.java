package dev.switchback.reconcile;

import dev.switchback.Refusal;
import dev.switchback.json.Json;
import dev.switchback.payment.sync.SqlJournalLog;
import dev.switchback.sql.Batch;
import dev.switchback.sql.Database;
import java.time.LocalDate;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.mapper.RowMapper;

/** Reconciliation's tables. Differences are written in batches, so the journal gets its turns. */
public record SqlRuns(Database database) implements Runs {
  private static final String FINISHED =
      "SELECT id, document FROM reconciliations WHERE status IS NOT NULL";
  private static final String DISCARD =
      "UPDATE reconciliations SET status = NULL, open_differences = 0, discarded = 1 WHERE ";
  static final RowMapper<Stored> STORED =
      (row, context) -> new Stored(row.getLong(1), Json.read(row.getString(2), Run.class));

  @Override
  public long begin(String channel, LocalDate day) {
    return database.transact(
        handle ->
            handle
                .select(
                    "INSERT INTO reconciliations (channel, day, has_listings) VALUES (?, ?, 1) RETURNING id",
                    channel,
                    day.toString())
                .mapTo(long.class)
                .one());
  }

  @Override
  public void add(
      long id, List<Difference> differences, List<Carried> carried, List<Listed> listed) {
    database.write(
        handle -> {
          requireStillWanted(handle, id);
          Batch.execute(
              handle,
              "INSERT INTO reconciliation_differences VALUES (?, ?, ?, ?, ?)",
              differences,
              (values, one) ->
                  values
                      .number(id)
                      .text(one.order())
                      .text(one.kind().name())
                      .text(Json.write(one))
                      .number(one.line()));
          Batch.execute(
              handle,
              "INSERT INTO reconciliation_carried VALUES (?, ?, ?, ?, ?, ?)",
              carried,
              (values, one) ->
                  values
                      .number(id)
                      .text(one.order())
                      .number(one.payments())
                      .number(one.refunded())
                      .text(one.currency())
                      .number(one.oddRows()));
          Batch.execute(
              handle,
              "INSERT INTO reconciliation_refunds VALUES (?, ?, ?)",
              listed,
              (values, one) -> values.number(id).text(one.attempt()).number(one.proven() ? 1 : 0));
        });
  }

  @Override
  public Listings listings() {
    return new SqlListings(database);
  }

  @Override
  public long versionOfOtherDays(String channel, LocalDate day) {
    return database.read(handle -> versionOfOtherDays(handle, channel, day));
  }

  private static long versionOfOtherDays(Handle handle, String channel, LocalDate day) {
    String sql =
        "SELECT coalesce(sum(id), 0) FROM reconciliations WHERE channel = ? AND day <> ? AND status IN ('MATCHED', 'DIFFERENCES')";
    return handle.select(sql, channel, day.toString()).mapTo(long.class).one();
  }

  @Override
  public void finish(long id, Run run) {
    database.write(
        handle -> {
          SqlJournalLog.takeTurn(handle);
          replace(handle, id, run);
        });
  }

  @Override
  public boolean finishUnlessOvertaken(long id, Run run, long versionOfOtherDays) {
    return database.transact(
        handle -> {
          SqlJournalLog.takeTurn(handle);
          if (versionOfOtherDays(handle, run.channel(), run.date()) != versionOfOtherDays) {
            handle.execute(DISCARD + "id = ?", id);
            return false;
          }
          replace(handle, id, run);
          return true;
        });
  }

  private static void replace(Handle handle, long id, Run run) {
    Stored earlier = find(handle, run.channel(), run.date()).orElse(null);
    if (!run.status().compared()
        && (!isStillWanted(handle, id) || (earlier != null && !run.replaces(earlier.run())))) {
      handle.execute(DISCARD + "id = ?", id);
      if (earlier != null && !earlier.run().complete()) {
        store(handle, earlier.id(), earlier.run().withFailedRetry(run));
      }
      return;
    }
    if (earlier != null && !run.replaces(earlier.run())) {
      // It stays unseen, but its maker can still read its differences.
      return;
    }
    requireStillWanted(handle, id);
    // Unfinished runs that began earlier have crashed, or are about to be outdated.
    handle.execute(
        DISCARD + "channel = ? AND day = ? AND (status IS NOT NULL OR id < ?)",
        run.channel(),
        run.date().toString(),
        run.complete() ? id : 0);
    store(handle, id, run);
  }

  static void requireStillWanted(Handle handle, long id) {
    if (!isStillWanted(handle, id)) {
      throw new Refusal(REPLACED);
    }
  }

  /** As an update, it also keeps the answer true until the transaction ends. */
  private static boolean isStillWanted(Handle handle, long id) {
    return handle.execute(
            "UPDATE reconciliations SET discarded = 0 WHERE id = ? AND discarded = 0", id)
        == 1;
  }

  void discard(long id) {
    database.write(handle -> handle.execute(DISCARD + "id = ?", id));
  }

  /** For a finished run that its maker is done with. Returns whether it replaced nothing. */
  boolean discardIfUnseen(long id) {
    String sql = DISCARD + "id = ? AND document IS NULL";
    return database.transact(handle -> handle.execute(sql, id)) == 1;
  }

  @Override
  public void sweep() {
    new SqlSweep(database).run();
  }

  private static void store(Handle handle, long id, Run run) {
    handle.execute(
        "UPDATE reconciliations SET status = ?, open_differences = ?, document = ? WHERE id = ?",
        run.status().name(),
        run.openDifferences(),
        Json.write(run),
        id);
  }

  /** Refuses unless the day's run, and its acceptance, are still those that were seen. */
  public Stored accept(Stored seen, Run.Acceptance acceptance) {
    if (seen.run().differenceCount() == 0) {
      throw new Refusal("the last run has no differences to accept");
    }
    return database.transact(
        handle -> {
          SqlJournalLog.takeTurn(handle);
          Run current =
              find(handle, seen.run().channel(), seen.run().date())
                  .filter(one -> one.id() == seen.id())
                  .orElseThrow(() -> new Refusal(REPLACED))
                  .run();
          if (!Objects.equals(current.accepted(), seen.run().accepted())) {
            throw new Refusal("somebody else has just accepted this run");
          }
          Run accepted = current.withAcceptance(acceptance);
          store(handle, seen.id(), accepted);
          return new Stored(seen.id(), accepted);
        });
  }

  @Override
  public Optional<Stored> find(String channel, LocalDate day) {
    return database.read(handle -> find(handle, channel, day));
  }

  static Optional<Stored> find(Handle handle, String channel, LocalDate day) {
    return handle
        .select(FINISHED + " AND channel = ? AND day = ?", channel, day.toString())
        .map(STORED)
        .findOne();
  }

  @Override
  public Map<LocalDate, Run> since(String channel, LocalDate day) {
    return runs(FINISHED + " AND channel = ? AND day >= ?", channel, day.toString()).stream()
        .collect(Collectors.toMap(Run::date, run -> run));
  }

  public long openDifferences(String channel) {
    String sql = "SELECT coalesce(sum(open_differences), 0) FROM reconciliations WHERE channel = ?";
    return database.read(handle -> handle.select(sql, channel).mapTo(long.class).one());
  }

  private List<Run> runs(String sql, Object... values) {
    return database.read(handle -> handle.select(sql, values).map(STORED).map(Stored::run).list());
  }

  @Override
  public Map<String, List<Carried>> carriedInto(
      long id, String channel, LocalDate day, Collection<String> orders) {
    String sql =
        """
        SELECT (SELECT day FROM reconciliations WHERE id = run), order_no, payments, odd_rows, refunded, currency
        FROM reconciliation_carried
        WHERE order_no IN %s
          AND run + 0 IN (
            SELECT id FROM reconciliations WHERE channel = ? AND (id = ? OR (day < ? AND status IS NOT NULL)))
        """
            .formatted(database.elementsOf("?"));
    return database.read(
        handle ->
            handle
                .select(sql, Json.write(orders), channel, id, day.toString())
                .map(
                    (row, context) ->
                        new Carried(
                            LocalDate.parse(row.getString(1)),
                            row.getString(2),
                            row.getLong(3),
                            row.getLong(4),
                            row.getLong(5),
                            row.getString(6)))
                .collect(Collectors.groupingBy(Carried::order)));
  }

  @Override
  public Map<String, Listed> listedRefunds(
      long id, String channel, LocalDate day, Collection<String> attempts) {
    String sql =
        """
        SELECT attempt, max(proven) FROM reconciliation_refunds
        WHERE attempt IN %s
          AND run + 0 IN (
            SELECT id FROM reconciliations WHERE id = ? OR (status IS NOT NULL AND (channel <> ? OR day < ?)))
        GROUP BY attempt
        """
            .formatted(database.elementsOf("?"));
    return database.read(
        handle ->
            handle
                .select(sql, Json.write(attempts), id, channel, day.toString())
                .map((row, context) -> new Listed(row.getString(1), row.getInt(2) == 1))
                .collect(Collectors.toMap(Listed::attempt, listed -> listed)));
  }
}
