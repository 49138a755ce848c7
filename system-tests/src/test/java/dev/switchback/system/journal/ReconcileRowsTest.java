package dev.switchback.system.journal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.switchback.harness.Program;
import dev.switchback.payment.SqlParts;
import dev.switchback.sql.Database;
import dev.switchback.system.harness.Stack;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** Rows that are counted under another number, and odd rows, which are not counted at all. */
@ParameterizedClass
@EnumSource(Store.class)
class ReconcileRowsTest {
  private static Stack stack;
  private static Accountant bank;

  @Parameter Store store;

  @BeforeParameterizedClassInvocation
  static void start(Store store) {
    stack = Stack.create(Accountant.SETTINGS).configure(store.yaml()).startDaemon();
    bank = new Accountant(stack);
  }

  @AfterParameterizedClassInvocation
  static void stop() {
    stack.close();
  }

  private static void split(String whole, String... parts) {
    try (Database database = new Database(stack.config().database())) {
      new SqlParts(database).remember("bank", whole, List.of(parts));
    }
  }

  @Test
  void thePartsOfAWholeAreOnePaymentAndOnePartTwiceIsASecond() {
    String day = "2026-01-10";
    for (String whole : List.of("fine", "twice", "short", "lost")) {
      bank.pay(whole, whole.equals("lost") ? "UNKNOWN" : "SUCCEEDED", day);
      split(whole, whole + "-1", whole + "-2");
    }

    assertThat(
            bank.differences(
                day,
                "fine-1,60;fine-2,40;fine-2,-40;twice-1,60;twice-2,40;twice-1,60;short-1,60;"
                    + "lost-1,60;lost-2,40"))
        .containsExactly("short AMOUNT_DIFFERS", "twice PAID_TWICE");
    new Till(stack).awaitStatus("lost", "SUCCEEDED");
    assertThat(bank.differences("2026-01-11", "fine-1,60;short-2,40"))
        .containsExactly("fine AMOUNT_DIFFERS", "fine PAID_TWICE", "short AMOUNT_DIFFERS");
  }

  @Test
  void anOddRowIsOneDifferenceInNoTotalAndSettlesNothing() {
    String day = "2026-02-10";
    bank.pay("garbled", "SUCCEEDED", day);
    bank.pay("open", "UNKNOWN", day);
    bank.pay("overnight", "SUCCEEDED", day + "T23:59:58", "2026-02-11T00:00:03");

    List<String> sound = List.of("s1", "s2", "s3", "s4");
    sound.forEach(order -> bank.pay(order, "SUCCEEDED", day));
    String rows = ",500;garbled,1x0;open,1y0;overnight,1z0;" + String.join(",100;", sound) + ",100";

    assertThat(bank.differences(day, rows))
        .containsExactly(" ODD_ROW", "garbled ODD_ROW", "open ODD_ROW", "overnight ODD_ROW");

    assertThat(bank.command(day, "--stored").out())
        .contains("Payments: 4, for 4.00.")
        .doesNotContain("Settled", "Fees")
        .containsPattern("ODD_ROW +- +5.00 +- +- +line 2: ")
        .containsPattern("garbled .* line 3: .*1x0");
    assertThat(bank.command(day, "--stored", "--csv").out())
        .containsPattern("ODD_ROW,,500,.*,2,5.00,,\r");
    var run = stack.api("GET", "/v1/reconciliations/bank/" + day, null).json();
    assertThat(run.findValuesAsText("line")).containsExactly("2", "3", "4", "5");
    assertThat(bank.differences("2026-02-11", "")).isEmpty();
  }

  @Test
  void aFileOfOneOddRowHasDifferencesAndOneThatIsRefusedStoresNone() {
    assertThat(bank.reconcile("2026-04-10", ",500", "--json").json().path("status").asText())
        .isEqualTo("DIFFERENCES");

    assertThat(bank.reconcile("2026-04-11", "refused,1x0;2.02612E+19,100").exit()).isOne();
    assertThat(
            stack
                .api("GET", "/v1/reconciliations/bank/2026-04-11", null)
                .json()
                .path("differences"))
        .isEmpty();
  }

  @Test
  void aRunThatTheFirstReleaseStoredOpensWhole() {
    bank.write(
        "INSERT INTO reconciliations (channel, day, status, open_differences, document) VALUES ('bank', '2026-03-10', 'DIFFERENCES', 1, ?)",
        """
        {"channel":"bank","date":"2026-03-10","status":"DIFFERENCES","complete":true,"lists_all_payments":true,
        "finished_at":"2026-03-11T02:00:00.000Z","difference_count":1,"settled":0,
        "statement":{"payments":1,"refunds":0,"paid_total":1250,"refunded_total":0}}""");
    bank.write(
        "INSERT INTO reconciliation_differences (run, order_no, kind, document) SELECT id, 'old', 'MISSING_IN_JOURNAL', ? FROM reconciliations WHERE day = '2026-03-10'",
        "{\"kind\":\"MISSING_IN_JOURNAL\",\"order\":\"old\",\"statement_amount\":1250}");

    Program.Result shown = bank.command("2026-03-10", "--stored");

    assertThat(shown.out())
        .contains("Payments: 1, for 12.50. Refunds: 0, for 0.00.\n")
        .containsPattern("MISSING_IN_JOURNAL +old +12.50");
  }
}
