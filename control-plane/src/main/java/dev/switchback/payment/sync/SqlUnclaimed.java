package dev.switchback.payment.sync;

import dev.switchback.json.Json;
import dev.switchback.outbox.SqlOutbox;
import dev.switchback.payment.Change;
import dev.switchback.payment.Payment;
import dev.switchback.payment.PaymentEvents;
import dev.switchback.payment.SqlJournal;
import dev.switchback.payment.Step;
import dev.switchback.sql.Database;
import dev.switchback.sql.Where;
import java.util.List;
import java.util.Objects;
import org.jdbi.v3.core.Handle;

/** The {@code unclaimed} table. It changes with the journal, so no crash loses a claim. */
record SqlUnclaimed(Database database, SqlOutbox outbox) implements Unclaimed {
  private static final String OLDEST =
      """
      SELECT record, timeline, owes_event, claims
      FROM unclaimed CROSS JOIN payments WHERE payments.attempt = unclaimed.attempt
      ORDER BY created_ms + 0 LIMIT ?
      """;

  /** Lists the successes that these changes bring, and those whose number they bring. */
  void note(Handle transaction, List<Change> written) {
    for (Change change : written) {
      if (change.awaitsClaim()) {
        transaction.execute("INSERT INTO unclaimed VALUES (?, 1, 0)", change.payment().attempt());
      }
    }
    List<String> references =
        written.stream()
            .map(change -> change.payment().channelReference())
            .filter(Objects::nonNull)
            .distinct()
            .toList();
    if (!references.isEmpty()) {
      // The "|| ''" keeps the planner from going through all that is paid.
      transaction.execute(
          """
          INSERT INTO unclaimed SELECT attempt, 0, 0 FROM payments
          WHERE channel_reference IN %s AND state || '' = 'SUCCEEDED' AND %s
          ON CONFLICT (attempt) DO UPDATE SET claims = unclaimed.claims + 1
          """
              .formatted(database.elementsOf("?"), SqlJournal.IS_CLAIMED),
          Json.write(references));
    }
  }

  @Override
  public List<Item> oldest(int limit) {
    return database.read(
        handle ->
            handle
                .select(OLDEST, limit)
                .map(
                    (row, context) ->
                        new Item(
                            Payment.parse(row.getString(1)),
                            Json.read(
                                row.getString(2).lines().findFirst().orElseThrow(), Step.class),
                            row.getInt(3) == 1,
                            row.getInt(4)))
                .list());
  }

  @Override
  public boolean mayBeOfLostAnswer(Payment success) {
    Where match =
        new Where()
            .andIf(true, "state = 'UNKNOWN' AND channel_reference IS NULL AND kind = 'payment'")
            .and("channel = ?", success.channel())
            .and("created_ms <= ?", success.createdMs())
            .and("(amount IS NULL OR amount = ?)", success.amount());
    String sql = "SELECT 1 FROM payments" + match.where() + " LIMIT 1";
    return database.hasRow(sql, match.values());
  }

  @Override
  public void finish(List<Item> items, List<Item> standing) {
    database.write(
        handle -> {
          SqlJournalLog.takeTurn(handle);
          for (Item item : items) {
            String sql = "DELETE FROM unclaimed WHERE attempt = ? AND claims = ?";
            boolean isTaken = handle.execute(sql, item.success().attempt(), item.claims()) == 1;
            if (isTaken && item.owesEvent() && standing.contains(item)) {
              outbox.append(handle, List.of(PaymentEvents.succeeded(item.success(), item.news())));
            }
          }
        });
  }
}
