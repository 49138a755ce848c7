package dev.switchback.ledger;

import dev.switchback.crypto.Digests;
import dev.switchback.outbox.Event;
import dev.switchback.outbox.SqlOutbox;
import dev.switchback.sql.Database;
import java.time.Clock;
import java.time.Instant;
import java.util.List;

/** A transfer's record, entries, balances and event, in one transaction. */
final class SqlTransfers {
  private final SqlRequests requests;
  private final SqlBook book;
  private final SqlOutbox outbox;
  private final Clock clock;

  SqlTransfers(Database database, SqlAccounts accounts, SqlOutbox outbox, Clock clock) {
    requests = new SqlRequests(database);
    book = new SqlBook(database, accounts);
    this.outbox = outbox;
    this.clock = clock;
  }

  SqlRequests.Answer transfer(String key, Leg leg, String actor) {
    Instant now = Instant.ofEpochMilli(clock.millis());
    String id = "tr_" + Digests.randomHex(12);
    Transfer transfer = new Transfer(id, leg.from(), leg.to(), leg.amount(), now);
    return requests.once(
        key,
        leg,
        transfer,
        sql -> {
          book.enter(sql, id, List.of(leg), actor, now);
          outbox.append(sql, List.of(Event.of(id, "transfer.posted", id, now, transfer)));
          book.move(sql, Movement.Kind.TRANSFER, List.of(leg));
        });
  }
}
