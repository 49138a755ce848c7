package dev.switchback.payment;

import dev.switchback.sql.Batch;
import dev.switchback.sql.Columns;
import dev.switchback.sql.Database;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jdbi.v3.core.Handle;
import org.jspecify.annotations.Nullable;

/** The {@code transaction_references} table: which timelines have a provider's number. */
public record SqlReferences(Database database) {
  static final int PAGE = 500;

  private static final String INSERT =
      "INSERT INTO transaction_references (reference, attempt) VALUES (?, ?) ON CONFLICT DO NOTHING";

  private record Entry(String reference, String attempt) {
    static Stream<Entry> of(Step step, String attempt) {
      return Stream.ofNullable(step.reference()).map(reference -> new Entry(reference, attempt));
    }
  }

  /** In the transaction that journals the changes. */
  public static void note(Handle transaction, List<Change> changes) {
    insert(
        transaction,
        changes.stream()
            .flatMap(change -> Entry.of(change.step(), change.payment().attempt()))
            .toList());
  }

  private static void insert(Handle transaction, List<Entry> entries) {
    Batch.execute(
        transaction,
        INSERT,
        entries,
        (values, entry) -> values.text(entry.reference()).text(entry.attempt()));
  }

  /**
   * Copies a page of what an earlier release journalled, newest first, and tells whether all is
   * copied. It begins once no daemon of that release can write any more.
   */
  public boolean copyOlder() {
    record Progress(int format, @Nullable Long beforeMs) {}
    Progress progress =
        database.read(
            handle ->
                handle
                    .select("SELECT format, references_before_ms FROM journal_state")
                    .map((row, context) -> new Progress(row.getInt(1), Columns.number(row, 2)))
                    .one());
    Long beforeMs = progress.beforeMs();
    if (beforeMs == null || progress.format() == 1) {
      return beforeMs == null;
    }
    Long fromMs = database.read(handle -> startOfPage(handle, beforeMs)).orElse(null);
    List<Entry> entries =
        database.read(
            handle -> entries(handle, fromMs == null ? Long.MIN_VALUE : fromMs, beforeMs));
    database.write(
        handle -> {
          // First, as every writer of the journal does, so that none deadlocks with this.
          handle
              .createUpdate("UPDATE journal_state SET references_before_ms = ?")
              .bind(0, fromMs)
              .execute();
          insert(handle, entries);
        });
    return fromMs == null;
  }

  private static Optional<Long> startOfPage(Handle handle, long beforeMs) {
    String sql =
        "SELECT created_ms FROM payments WHERE created_ms < ? ORDER BY created_ms DESC LIMIT 1 OFFSET "
            + PAGE;
    return handle.select(sql, beforeMs).mapTo(long.class).findOne();
  }

  private static List<Entry> entries(Handle handle, long fromMs, long beforeMs) {
    String sql =
        "SELECT attempt, timeline FROM payments WHERE created_ms >= ? AND created_ms < ?"
            + " AND timeline LIKE '%\"reference\"%'";
    return handle
        .select(sql, fromMs, beforeMs)
        .map(
            (row, context) -> {
              String attempt = row.getString(1);
              return SqlJournal.steps(row.getString(2)).flatMap(step -> Entry.of(step, attempt));
            })
        .withStream(rows -> rows.flatMap(ofRow -> ofRow).toList());
  }

  /** Whether a search may miss a number that is still to be copied. */
  public boolean isCopying() {
    String sql =
        "SELECT count(*) FROM journal_state"
            + " WHERE references_before_ms > (SELECT min(created_ms) FROM payments)";
    return database.browse(handle -> handle.select(sql).mapTo(int.class).one()) > 0;
  }
}
