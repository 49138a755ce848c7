package dev.switchback.reconcile;

import dev.switchback.Refusal;
import dev.switchback.json.Json;
import dev.switchback.sql.Database;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jdbi.v3.core.Handle;
import org.jspecify.annotations.Nullable;

/**
 * Reads a run's differences, in the order of their order numbers. They are sorted when read: they
 * are found in the order of a hash, so an index would have each batch rewrite most of its pages.
 */
public final class SqlDifferences {
  private static final int ROWS_PER_FETCH = 5000;
  private static final String OF_RUN =
      "SELECT document FROM reconciliation_differences WHERE run = ?";
  private static final String SORTED = " ORDER BY order_no, kind, line";

  private final Consumer<Consumer<Handle>> reading;
  private final Runs.Stored stored;

  private SqlDifferences(Consumer<Consumer<Handle>> reading, Runs.Stored stored) {
    this.reading = reading;
    this.stored = stored;
  }

  /** Also of a run that was made just now. */
  public static SqlDifferences of(Database database, Runs.Stored stored) {
    return new SqlDifferences(database::scan, stored);
  }

  static SqlDifferences browsed(Database database, Runs.Stored stored) {
    return new SqlDifferences(
        query ->
            database.browse(
                handle -> {
                  query.accept(handle);
                  return true;
                }),
        stored);
  }

  public List<Difference> first(int most) {
    long count = Math.min(most, stored.run().differenceCount());
    return asJson(null, 0, count).stream().map(this::parsed).toList();
  }

  /** As they are stored, of this kind or any. The document breaks ties between calls. */
  List<String> asJson(Difference.@Nullable Kind kind, long offset, long count) {
    List<String> found = new ArrayList<>();
    scan(
        OF_RUN + " AND kind = coalesce(?, kind)" + SORTED + ", document LIMIT ? OFFSET ?",
        count,
        found::add,
        stored.id(),
        kind == null ? null : kind.name(),
        count,
        offset);
    return found;
  }

  public void forEach(Consumer<Difference> action) {
    forEachAsJson(json -> action.accept(parsed(json)));
  }

  /** As they are stored. Any LIMIT would have SQLite sort a million rows four times as slowly. */
  public void forEachAsJson(Consumer<String> action) {
    scan(OF_RUN + SORTED, stored.run().differenceCount(), action, stored.id());
  }

  Difference parsed(String json) {
    Difference difference = Json.read(json, Difference.class);
    Run run = stored.run();
    return run.byKind() != null || run.statement() == null
        ? difference
        : difference.in(run.statement().currency()).withDetailAsMoney();
  }

  private void scan(
      String sql, long expected, Consumer<String> action, @Nullable Object... values) {
    AtomicLong count = new AtomicLong();
    reading.accept(
        handle ->
            handle
                .select(sql, values)
                .setFetchSize(ROWS_PER_FETCH)
                .map((row, context) -> row.getString(1))
                .forEach(
                    json -> {
                      count.incrementAndGet();
                      action.accept(json);
                    }));
    if (count.get() < expected) {
      throw new Refusal(Runs.REPLACED);
    }
  }
}
