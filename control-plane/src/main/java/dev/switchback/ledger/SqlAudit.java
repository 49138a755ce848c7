package dev.switchback.ledger;

import static java.math.BigInteger.ZERO;

import dev.switchback.payment.PaymentState;
import dev.switchback.sql.Database;
import dev.switchback.sql.Where;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import org.jdbi.v3.core.Handle;

/** Proves the ledger from its entries, on one snapshot, while transfers go on. */
public final class SqlAudit {
  private static final int MAX_LISTED = 100;
  private static final int ROWS_AT_ONCE = 10_000;

  /** Unposted holds are no fault of the books: their payment succeeded after they had ended. */
  public record Result(long accounts, long entries, List<String> faults, List<String> unposted) {}

  private final Map<String, BigInteger> entered = new HashMap<>();
  private final Map<String, BigInteger> reserved = new HashMap<>();
  private final Map<String, BigInteger> unbalancedPostings = new HashMap<>();
  private final List<String> faults = new ArrayList<>();
  private final List<String> unposted = new ArrayList<>();
  private long accounts;
  private long entries;

  private SqlAudit() {}

  public static Result verify(Database database) {
    SqlAudit audit = new SqlAudit();
    database.scan(
        sql -> {
          if (!database.isSqlite()) {
            sql.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ");
            sql.execute("SET LOCAL idle_in_transaction_session_timeout = 0");
          }
          audit.sumEntries(sql);
          audit.sumHolds(sql);
          audit.compareBalances(sql);
          audit.findUnposted(sql);
        });
    return new Result(audit.accounts, audit.entries, audit.faults, audit.unposted);
  }

  /** Summed here, where a running total cannot overflow as SQLite's can. */
  private void sumEntries(Handle sql) {
    sql.select("SELECT posting, account, amount FROM ledger_entries ORDER BY id")
        .setFetchSize(ROWS_AT_ONCE)
        .reduceResultSet(
            0,
            (unused, row, context) -> {
              BigInteger amount = BigInteger.valueOf(row.getLong(3));
              entries++;
              entered.merge(row.getString(2), amount, BigInteger::add);
              unbalancedPostings.merge(row.getString(1), amount, BigInteger::add);
              unbalancedPostings.remove(row.getString(1), ZERO);
              return 0;
            });
    unbalancedPostings.forEach(
        (posting, sum) -> fault("the entries of %s sum to %s, not to 0".formatted(posting, sum)));
  }

  private void sumHolds(Handle sql) {
    sql.select("SELECT * FROM ledger_holds WHERE state = 'HELD'")
        .setFetchSize(ROWS_AT_ONCE)
        .map(SqlHolds::hold)
        .forEach(
            hold ->
                hold.legs()
                    .forEach(
                        leg ->
                            reserved.merge(
                                leg.from(), BigInteger.valueOf(leg.amount()), BigInteger::add)));
  }

  private void compareBalances(Handle sql) {
    sql.select(
            """
            SELECT a.id, a.allow_negative, SUM(b.balance), SUM(b.held)
            FROM ledger_accounts a JOIN ledger_balances b ON b.account = a.id
            GROUP BY a.id, a.allow_negative
            """)
        .setFetchSize(ROWS_AT_ONCE)
        .reduceResultSet(
            0,
            (unused, row, context) -> {
              String id = row.getString(1);
              accounts++;
              compare(id, "a balance", row.getString(3), "entries", entered);
              compare(id, "a held amount", row.getString(4), "open holds", reserved);
              if (!row.getBoolean(2) && row.getLong(3) < row.getLong(4)) {
                fault(id + " is overdrawn");
              }
              return 0;
            });
    new TreeSet<>(entered.keySet()).forEach(id -> fault(id + " has entries, but no balance"));
  }

  private void compare(
      String id, String what, String stored, String source, Map<String, BigInteger> sums) {
    BigInteger sum = sums.getOrDefault(id, ZERO);
    sums.remove(id);
    if (!sum.equals(new BigInteger(stored))) {
      fault("%s has %s of %s, but its %s sum to %s".formatted(id, what, stored, source, sum));
    }
  }

  private void findUnposted(Handle sql) {
    sql.select(
            """
            SELECT * FROM ledger_holds h WHERE state IN ('VOIDED', 'EXPIRED')
              AND EXISTS (SELECT 1 FROM payments p WHERE p.payment_key = h.payment_key
                AND p.identity = h.identity AND p.state IN %s)
              AND NOT EXISTS (SELECT 1 FROM ledger_holds other
                WHERE other.payment_key = h.payment_key AND other.identity = h.identity
                  AND other.state IN ('HELD', 'POSTED'))
            ORDER BY created_ms DESC LIMIT ?
            """
                .formatted(Where.listOf(PaymentState.that(PaymentState::isPaid))),
            MAX_LISTED)
        .map(SqlHolds::hold)
        .forEach(
            hold ->
                unposted.add(
                    "%s is %s, but payment %s succeeded later"
                        .formatted(hold.id(), hold.state(), hold.paymentKey())));
  }

  private void fault(String text) {
    if (faults.size() < MAX_LISTED) {
      faults.add(text);
    }
  }
}
