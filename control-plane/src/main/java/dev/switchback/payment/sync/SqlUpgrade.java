package dev.switchback.payment.sync;

import dev.switchback.json.Json;
import dev.switchback.payment.Payment;
import dev.switchback.payment.PaymentState;
import dev.switchback.payment.Step;
import dev.switchback.payment.sync.RecordUpgrade.Upgraded;
import dev.switchback.payment.sync.RecordUpgrade.WasOn;
import dev.switchback.sql.Database;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.statement.PreparedBatch;
import org.jspecify.annotations.Nullable;

/**
 * Applies {@link RecordUpgrade} to the journal, once and in one transaction. It goes page by page,
 * so that neither its memory nor any one statement grows with the journal.
 */
record SqlUpgrade(Database database, RecordUpgrade upgrade) {
  static final int PAGE = 1000;

  private static final int FORMAT = 2;
  private static final String NEXT_PAGE =
      "SELECT attempt, state, currency FROM payments WHERE attempt > ? ORDER BY attempt LIMIT "
          + PAGE;
  private static final String UPDATE =
      "UPDATE payments SET rev = ?, amount = ?, record = ?, timeline = timeline || ? WHERE attempt = ?";

  /** Enough to pass over most rows without reading their records. */
  private record Row(String attempt, PaymentState state, @Nullable String currency) {}

  /** Returns how many records it changed. */
  long run() {
    if (database.read(SqlUpgrade::isDone)) {
      return 0;
    }
    return database.transact(
        handle -> {
          SqlJournalLog.takeTurn(handle);
          // Another daemon may have had the turn before.
          long changed = isDone(handle) ? 0 : upgradeAll(handle);
          handle.execute("UPDATE journal_state SET format = ?", FORMAT);
          return changed;
        });
  }

  private static boolean isDone(Handle handle) {
    return handle.select("SELECT format FROM journal_state").mapTo(int.class).one() >= FORMAT;
  }

  private long upgradeAll(Handle handle) {
    long changed = 0;
    List<Row> page = pageAfter(handle, "");
    while (!page.isEmpty()) {
      List<String> attempts = page.stream().filter(this::mayChange).map(Row::attempt).toList();
      changed += attempts.isEmpty() ? 0 : upgradeEach(handle, attempts);
      page = pageAfter(handle, page.get(page.size() - 1).attempt());
    }
    return changed;
  }

  private static List<Row> pageAfter(Handle handle, String attempt) {
    return handle
        .select(NEXT_PAGE, attempt)
        .map(
            (row, context) ->
                new Row(row.getString(1), PaymentState.valueOf(row.getString(2)), row.getString(3)))
        .list();
  }

  private boolean mayChange(Row row) {
    return !row.state().isSettled() || upgrade.changesAmountsIn(row.currency());
  }

  private int upgradeEach(Handle handle, List<String> attempts) {
    String sql = "SELECT record FROM payments WHERE attempt IN " + database.elementsOf("?");
    List<Upgraded> changes =
        handle.select(sql, Json.write(attempts)).mapTo(String.class).list().stream()
            .map(Payment::parse)
            .flatMap(old -> upgrade.of(old, wasOn(handle, old)).stream())
            .toList();
    try (PreparedBatch updates = handle.prepareBatch(UPDATE)) {
      for (Upgraded change : changes) {
        Payment payment = change.payment();
        updates
            .bind(0, payment.rev())
            .bind(1, payment.amount())
            .bind(2, payment.json())
            .bind(3, Json.write(change.step()) + "\n")
            .bind(4, payment.attempt())
            .add();
      }
      updates.execute();
    }
    return changes.size();
  }

  private static WasOn wasOn(Handle handle, Payment payment) {
    return payment.state().isSettled()
        ? WasOn.NOWHERE
        : new WasOn(
            channelsBefore(handle, payment, "payment_key", payment.key()),
            channelsBefore(handle, payment, "order_no", payment.order()));
  }

  /**
   * An open attempt holds its key and order, so any other came before it, whatever the clocks said.
   * Only the timelines name the channels that an attempt left after "not sent".
   */
  private static Set<String> channelsBefore(
      Handle handle, Payment open, String column, @Nullable String name) {
    if (name == null) {
      return Set.of();
    }
    String sql = "SELECT attempt, timeline FROM payments WHERE " + column + " = ? AND identity = ?";
    return handle
        .select(sql, name, open.identity())
        .setFetchSize(PAGE)
        .reduceResultSet(
            new HashSet<>(),
            (channels, row, context) -> {
              boolean isOther = !row.getString(1).equals(open.attempt());
              row.getString(2)
                  .lines()
                  .map(step -> Json.read(step, Step.class).channel())
                  .filter(channel -> isOther || !channel.equals(open.channel()))
                  .forEach(channels::add);
              return channels;
            });
  }
}
