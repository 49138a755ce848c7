package dev.switchback.cli;

import dev.switchback.config.Currencies;
import dev.switchback.config.Money;
import dev.switchback.ledger.SqlAccounts;
import java.util.List;
import java.util.Set;

/** An account's balance and entries, for people. */
final class LedgerTables {
  private static final Set<String> ISO_4217 = Currencies.allSpellings().keySet();

  private LedgerTables() {}

  static Table balance(SqlAccounts.Balance account) {
    String currency = account.currency();
    return new Table("ACCOUNT", "CURRENCY", "BALANCE", "HELD", "AVAILABLE")
        .row(
            account.id(),
            currency,
            amount(account.balance(), currency),
            amount(account.held(), currency),
            amount(account.available(), currency));
  }

  static Table entries(List<SqlAccounts.Entry> entries, String currency) {
    Table table = new Table("ENTRY", "TIME", "AMOUNT", "COUNTERPARTY", "POSTING", "BY");
    for (SqlAccounts.Entry entry : entries) {
      table.row(
          entry.id(),
          RoutingText.time(entry.at().toEpochMilli()),
          amount(entry.amount(), currency) + " " + currency,
          entry.counterparty(),
          entry.posting(),
          entry.actor());
    }
    return table;
  }

  /** A merchant's own unit has no decimals: 500 POINTS are not 5.00. */
  private static String amount(long minorUnits, String currency) {
    return ISO_4217.contains(currency)
        ? Money.major(minorUnits, currency).toPlainString()
        : Long.toString(minorUnits);
  }
}
