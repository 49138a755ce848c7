package dev.switchback.payment.resolver;

import dev.switchback.payment.AttemptKind;
import dev.switchback.payment.Payment;
import dev.switchback.payment.PaymentState;
import dev.switchback.payment.sync.SqlJournalLog;
import dev.switchback.sql.Batch;
import dev.switchback.sql.Database;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** The resolver's columns of the {@code payments} table. */
record SqlQueryQueue(Database database) implements QueryQueue {
  // One step in the index for each channel, where DISTINCT would read every open payment.
  private static final String CHANNELS =
      """
      WITH RECURSIVE found (name) AS (
        SELECT min(channel) FROM payments WHERE next_query_ms IS NOT NULL
        UNION ALL
        SELECT (SELECT min(channel) FROM payments
                WHERE next_query_ms IS NOT NULL AND channel > found.name)
        FROM found WHERE name IS NOT NULL)
      SELECT name FROM found WHERE name IS NOT NULL
      """;
  private static final String DUE =
      """
      SELECT record, queries FROM payments
      WHERE channel = ? AND kind = ? AND state = ? AND next_query_ms <= ?
      ORDER BY next_query_ms LIMIT ?
      """;
  private static final String TAKE =
      """
      UPDATE payments SET next_query_ms = ?, queries = queries + 1
      WHERE attempt = ? AND rev = ? AND queries = ?
      """;
  private static final String NOTE = "UPDATE payments SET last_query = ? WHERE attempt = ?";

  private static final List<PaymentState> AWAITING_NEWS =
      PaymentState.that(PaymentState::awaitsNews);

  @Override
  public List<String> channels() {
    return database.read(handle -> handle.select(CHANNELS).mapTo(String.class).list());
  }

  @Override
  public List<Item> due(String channel, AttemptKind kind, Instant now, int limit) {
    return database.read(
        handle -> {
          List<Item> due = new ArrayList<>();
          for (PaymentState state : AWAITING_NEWS) {
            handle
                .select(
                    DUE, channel, kind.word(), state.name(), now.toEpochMilli(), limit - due.size())
                .map((row, context) -> new Item(Payment.parse(row.getString(1)), row.getInt(2)))
                .forEach(due::add);
          }
          return due;
        });
  }

  @Override
  public List<Item> take(Map<Item, Instant> nextTimes, Map<String, String> notes) {
    List<Map.Entry<Item, Instant>> wanted = List.copyOf(nextTimes.entrySet());
    // In batches, since the drain waits for its turn meanwhile.
    int[] changed =
        database.transact(
            handle -> {
              SqlJournalLog.takeTurn(handle);
              Batch.execute(
                  handle,
                  NOTE,
                  notes.entrySet(),
                  (values, note) ->
                      values.text(Database.storable(note.getValue())).text(note.getKey()));
              return Batch.execute(handle, TAKE, wanted, SqlQueryQueue::bindTake);
            });
    return IntStream.range(0, changed.length)
        .filter(i -> changed[i] == 1)
        .mapToObj(i -> wanted.get(i).getKey())
        .toList();
  }

  private static void bindTake(Batch values, Map.Entry<Item, Instant> next) throws SQLException {
    Item item = next.getKey();
    values
        .number(next.getValue().toEpochMilli())
        .text(item.payment().attempt())
        .number(item.payment().rev())
        .number(item.queries());
  }
}
