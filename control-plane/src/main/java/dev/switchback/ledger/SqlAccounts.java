package dev.switchback.ledger;

import dev.switchback.ledger.LedgerRefusal.Reason;
import dev.switchback.sql.Database;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jdbi.v3.core.Handle;

/** Opens the ledger's accounts, and reads their balances and entries. */
public final class SqlAccounts {
  private static final int MAX_REMEMBERED = 100_000;

  public record Balance(
      String id,
      String currency,
      boolean allowNegative,
      int shards,
      long balance,
      long held,
      long available) {}

  /** The posting is the id of the transfer or hold that the entry belongs to. */
  public record Entry(
      long id, Instant at, long amount, String counterparty, String posting, String actor) {}

  private final Database database;
  private final Map<String, Account> remembered = new ConcurrentHashMap<>();

  public SqlAccounts(Database database) {
    this.database = database;
  }

  /** False when the very same account exists already. */
  public boolean open(Account account) {
    return database.transact(
        sql -> {
          int added =
              sql.execute(
                  "INSERT INTO ledger_accounts VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING",
                  account.id(),
                  account.currency(),
                  account.allowNegative(),
                  account.shards());
          if (added == 0 && !find(sql, account.id()).equals(account)) {
            throw new LedgerRefusal(
                Reason.ALREADY_EXISTS, "account " + account.id() + " exists, with other settings");
          }
          for (int shard = 0; shard < added * account.shards(); shard++) {
            sql.execute("INSERT INTO ledger_balances VALUES (?, ?, 0, 0)", account.id(), shard);
          }
          return added == 1;
        });
  }

  /** Accounts never change, so a transfer need not read them again. */
  Account find(Handle sql, String id) {
    Account account = remembered.get(id);
    if (account == null) {
      account =
          sql.select("SELECT * FROM ledger_accounts WHERE id = ?", id)
              .map(
                  (row, unused) ->
                      new Account(
                          id,
                          row.getString("currency"),
                          row.getBoolean("allow_negative"),
                          row.getInt("shards")))
              .findOne()
              .orElseThrow(() -> new LedgerRefusal(Reason.NOT_FOUND, "there is no account " + id));
      if (remembered.size() >= MAX_REMEMBERED) {
        remembered.clear();
      }
      remembered.put(id, account);
    }
    return account;
  }

  public Balance balance(String id) {
    return database.read(
        sql -> {
          Account account = find(sql, id);
          return sql.select(
                  "SELECT SUM(balance), SUM(held) FROM ledger_balances WHERE account = ?", id)
              .map(
                  (row, unused) ->
                      new Balance(
                          id,
                          account.currency(),
                          account.allowNegative(),
                          account.shards(),
                          row.getLong(1),
                          row.getLong(2),
                          row.getLong(1) - row.getLong(2)))
              .one();
        });
  }

  /** The newest entries whose id is below {@code before}. */
  public List<Entry> entries(String id, long before, int limit) {
    return database.read(
        sql ->
            sql.select(
                    "SELECT * FROM ledger_entries WHERE account = ? AND id < ? ORDER BY id DESC"
                        + " LIMIT ?",
                    find(sql, id).id(),
                    before,
                    limit)
                .map(
                    (row, unused) ->
                        new Entry(
                            row.getLong("id"),
                            Instant.ofEpochMilli(row.getLong("at_ms")),
                            row.getLong("amount"),
                            row.getString("counterparty"),
                            row.getString("posting"),
                            row.getString("actor")))
                .list());
  }
}
