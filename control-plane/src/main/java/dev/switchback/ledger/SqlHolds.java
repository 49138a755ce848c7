package dev.switchback.ledger;

import dev.switchback.crypto.Digests;
import dev.switchback.json.Json;
import dev.switchback.ledger.LedgerRefusal.Reason;
import dev.switchback.outbox.Event;
import dev.switchback.outbox.SqlOutbox;
import dev.switchback.payment.PaymentState;
import dev.switchback.sql.Database;
import dev.switchback.sql.Where;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.statement.StatementContext;

/** Places holds, and ends each of them once. */
final class SqlHolds {
  private final Database database;
  private final SqlRequests requests;
  private final SqlBook book;
  private final SqlOutbox outbox;
  private final Clock clock;

  SqlHolds(Database database, SqlAccounts accounts, SqlOutbox outbox, Clock clock) {
    this.database = database;
    requests = new SqlRequests(database);
    book = new SqlBook(database, accounts);
    this.outbox = outbox;
    this.clock = clock;
  }

  SqlRequests.Answer place(String key, String paymentKey, String identity, List<Leg> legs) {
    Instant now = Instant.ofEpochMilli(clock.millis());
    Hold hold =
        new Hold("hold_" + Digests.randomHex(12), paymentKey, identity, Hold.State.HELD, legs, now);
    return requests.once(
        key,
        List.of(paymentKey, identity, legs),
        hold,
        sql -> {
          int added =
              sql.execute(
                  "INSERT INTO ledger_holds VALUES (?, ?, ?, 'HELD', ?, ?) ON CONFLICT DO NOTHING",
                  hold.id(),
                  identity,
                  paymentKey,
                  Json.write(legs),
                  now.toEpochMilli());
          if (added == 0) {
            throw new LedgerRefusal(
                Reason.ALREADY_EXISTS, "payment " + paymentKey + " has a hold already");
          }
          announce(sql, hold, now);
          book.move(sql, Movement.Kind.RESERVE, legs);
        });
  }

  Hold find(String id) {
    return database
        .read(
            sql ->
                sql.select("SELECT * FROM ledger_holds WHERE id = ?", id)
                    .map(SqlHolds::hold)
                    .findOne())
        .orElseThrow(() -> new LedgerRefusal(Reason.NOT_FOUND, "there is no hold " + id));
  }

  /**
   * A page of the open holds that may be due: none of their payment's attempts is open or in
   * conflict.
   */
  List<Hold> candidates(Instant expiredIfPlacedBefore, String afterId, int limit) {
    return database.read(
        sql ->
            sql.select(
                    """
                    SELECT * FROM ledger_holds h WHERE state = 'HELD' AND id > ? AND (
                      SELECT CASE WHEN COUNT(*) = 0 THEN h.created_ms < ?
                        ELSE MAX(CASE WHEN p.state IN %s OR p.open_conflict IS NOT NULL
                          THEN 1 ELSE 0 END) = 0 END
                      FROM payments p
                      WHERE p.payment_key = h.payment_key AND p.identity = h.identity)
                    ORDER BY id LIMIT ?
                    """
                        .formatted(Where.listOf(PaymentState.that(state -> !state.isSettled()))),
                    afterId,
                    expiredIfPlacedBefore.toEpochMilli(),
                    limit)
                .map(SqlHolds::hold)
                .list());
  }

  /** Does nothing to a hold that has ended, so two daemons cannot both post it. */
  void end(Hold hold, Hold.State state) {
    Instant now = Instant.ofEpochMilli(clock.millis());
    database.write(
        sql -> {
          int ended =
              sql.execute(
                  "UPDATE ledger_holds SET state = ? WHERE id = ? AND state = 'HELD'",
                  state.name(),
                  hold.id());
          if (ended == 0) {
            return;
          }
          announce(sql, hold.with(state), now);
          if (state == Hold.State.POSTED) {
            book.enter(sql, hold.id(), hold.legs(), "payment " + hold.paymentKey(), now);
            book.move(sql, Movement.Kind.POST_RESERVED, hold.legs());
          } else {
            book.move(sql, Movement.Kind.FREE_RESERVED, hold.legs());
          }
        });
  }

  private void announce(Handle sql, Hold hold, Instant at) {
    String type = "hold." + hold.state().name().toLowerCase(Locale.ROOT);
    outbox.append(sql, List.of(Event.of(hold.id(), type, hold.id(), at, hold)));
  }

  static Hold hold(ResultSet row, StatementContext unused) throws SQLException {
    return new Hold(
        row.getString("id"),
        row.getString("payment_key"),
        row.getString("identity"),
        Hold.State.valueOf(row.getString("state")),
        List.of(Json.read(row.getString("legs"), Leg[].class)),
        Instant.ofEpochMilli(row.getLong("created_ms")));
  }
}
