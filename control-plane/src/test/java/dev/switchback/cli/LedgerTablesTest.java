package dev.switchback.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.switchback.ledger.SqlAccounts;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import picocli.CommandLine.Help.Ansi;

class LedgerTablesTest {
  private static String[] firstRow(Table table) {
    StringWriter text = new StringWriter();
    table.print(new PrintWriter(text), Ansi.OFF);
    return text.toString().lines().toList().get(1).split(" {2,}", -1);
  }

  @ParameterizedTest
  @CsvSource({
    "CNY, 125.00, 0.05, 124.95",
    "RMB, 125.00, 0.05, 124.95",
    "JPY, 12500, 5, 12495",
    "KWD, 12.500, 0.005, 12.495",
    "POINTS, 12500, 5, 12495"
  })
  void anAmountHasItsCurrencysDecimalsAndAMerchantsOwnUnitHasNone(
      String currency, String balance, String held, String available) {
    var account = new SqlAccounts.Balance("user", currency, false, 1, 12_500, 5, 12_495);
    var entry = new SqlAccounts.Entry(7, Instant.EPOCH, -12_500, "sales", "tr_1", "ops");

    assertThat(firstRow(LedgerTables.balance(account)))
        .containsExactly("user", currency, balance, held, available);
    assertThat(firstRow(LedgerTables.entries(List.of(entry), currency)))
        .containsExactly(
            "7", RoutingText.time(0), "-" + balance + " " + currency, "sales", "tr_1", "ops");
  }
}
