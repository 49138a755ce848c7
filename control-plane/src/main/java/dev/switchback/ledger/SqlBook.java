package dev.switchback.ledger;

import dev.switchback.sql.Database;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.statement.PreparedBatch;

/** Writes entries and balances inside a caller's transaction. */
final class SqlBook {
  private final SqlAccounts accounts;
  private final String readShards;

  SqlBook(Database database, SqlAccounts accounts) {
    this.accounts = accounts;
    // SQLite's one writer holds the whole file already.
    readShards =
        "SELECT shard, balance, held FROM ledger_balances WHERE account = ? ORDER BY shard"
            + (database.isSqlite() ? "" : " FOR UPDATE");
  }

  void enter(Handle sql, String posting, List<Leg> legs, String actor, Instant at) {
    for (Leg leg : legs) {
      sql.execute(
          "INSERT INTO ledger_entries (posting, account, counterparty, amount, actor, at_ms)"
              + " VALUES (?, ?, ?, ?, ?, ?), (?, ?, ?, ?, ?, ?)",
          posting,
          leg.from(),
          leg.to(),
          -leg.amount(),
          actor,
          at.toEpochMilli(),
          posting,
          leg.to(),
          leg.from(),
          leg.amount(),
          actor,
          at.toEpochMilli());
    }
  }

  /** Call it last: from here to the commit, others wait for these accounts. */
  void move(Handle sql, Movement.Kind kind, List<Leg> legs) {
    for (Movement movement : Movement.of(kind, legs, id -> accounts.find(sql, id))) {
      boolean done =
          movement.roomOnOneShard().map(room -> moveOneShard(sql, movement, room)).orElse(false);
      if (!done) {
        moveWholeAccount(sql, movement);
      }
    }
  }

  private static boolean moveOneShard(Handle sql, Movement movement, Movement.Room room) {
    return sql.execute(
            "UPDATE ledger_balances SET balance = balance + ?"
                + " WHERE account = ? AND shard = ? AND balance BETWEEN ? AND ?",
            movement.balance(),
            movement.account().id(),
            ThreadLocalRandom.current().nextInt(movement.account().shards()),
            room.least(),
            room.most())
        == 1;
  }

  private void moveWholeAccount(Handle sql, Movement movement) {
    String id = movement.account().id();
    List<Shard> shards =
        sql.select(readShards, id)
            .map((row, unused) -> new Shard(id, row.getInt(1), row.getLong(2), row.getLong(3)))
            .list();
    try (PreparedBatch updates =
        sql.prepareBatch(
            "UPDATE ledger_balances SET balance = ?, held = ? WHERE account = ? AND shard = ?")) {
      movement
          .applyTo(shards)
          .forEach(shard -> updates.add(shard.balance(), shard.held(), id, shard.shard()));
      updates.execute();
    }
  }
}
