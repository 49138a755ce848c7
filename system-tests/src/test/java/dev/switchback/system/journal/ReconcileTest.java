package dev.switchback.system.journal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.switchback.harness.Program;
import dev.switchback.system.harness.Stack;
import java.time.LocalDate;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** {@code switchback reconcile} on both databases. Each test has days of its own. */
@ParameterizedClass
@EnumSource(Store.class)
class ReconcileTest {
  private static Stack stack;
  private static Accountant bank;
  private static Till till;

  @Parameter Store store;

  @BeforeParameterizedClassInvocation
  static void start(Store store) {
    stack = Stack.create(Accountant.SETTINGS).configure(store.yaml()).startDaemon();
    bank = new Accountant(stack);
    till = new Till(stack);
  }

  @AfterParameterizedClassInvocation
  static void stop() {
    stack.close();
  }

  @Test
  void eachKindOfDifferenceIsFoundAndASecondRunFindsTheSame() {
    String day = "2026-01-10";
    Stream.of("a-fine", "b-absent", "c-amount", "d-twice", "h-overrefunded")
        .forEach(order -> bank.pay(order, "SUCCEEDED", day));
    bank.pay("e-pending", "PENDING", day);
    bank.pay("f-both", "RELEASED", day);
    bank.pay("f-both", "SUCCEEDED", day + "T12:01", day + "T12:01", "channel", "wechat");
    String rows =
        "a-fine,100;a-fine,-100;c-amount,101;d-twice,100;d-twice,100;e-pending,100;f-both,100;"
            + "g-stranger,7;h-overrefunded,100;h-overrefunded,-101;i-unpaid,-1";

    List<String> first = bank.differences(day, rows);

    assertThat(first)
        .containsExactly(
            "b-absent MISSING_IN_STATEMENT",
            "c-amount AMOUNT_DIFFERS",
            "d-twice PAID_TWICE",
            "e-pending NOT_SUCCEEDED",
            "f-both PAID_ON_TWO_CHANNELS",
            "g-stranger MISSING_IN_JOURNAL",
            "h-overrefunded REFUND_EXCEEDS_PAYMENT",
            "i-unpaid REFUND_WITHOUT_PAYMENT");
    assertThat(bank.differences(day, rows)).isEqualTo(first);
    assertThat(bank.command(day, "--stored", "--json").json().path("statement"))
        .hasToString("{\"payments\":8,\"refunds\":3,\"paid_total\":708,\"refunded_total\":202}");
    assertThat(bank.command(day, "--stored").out())
        .contains("8 differences")
        .containsPattern("AMOUNT_DIFFERS +c-amount +1.01 +1.00");
    assertThat(
            stack
                .api("GET", "/v1/reconciliations/bank/" + day + "?limit=2", null)
                .json()
                .findValuesAsText("order"))
        .containsExactly("b-absent", "c-amount");
  }

  @Test
  void anotherIdentitysOrderOfTheSameNumberIsNoSecondCharge() {
    String noon = "2026-01-20T12:00";
    bank.pay("shared", "SUCCEEDED", noon, noon, "identity", "one");
    bank.pay("shared", "SUCCEEDED", noon, noon, "identity", "two", "channel", "wechat");

    assertThat(bank.differences("2026-01-20", "shared,100")).isEmpty();
  }

  @Test
  void aRowSettlesNoPaymentWhenTwoIdentitiesHaveItsOrderNumber() {
    String noon = "2026-01-22T12:00";
    bank.pay("whose", "UNKNOWN", noon, noon, "identity", "one");
    bank.pay("whose", "UNKNOWN", noon, noon, "identity", "two");

    assertThat(bank.reconcile("2026-01-22", "whose,100").out())
        .containsPattern("NOT_SUCCEEDED +whose .* 2 identities have this order number")
        .doesNotContain("Settled");
  }

  @Test
  void aJournalAmountIsShownWithTheDecimalsOfItsOwnCurrency() {
    String noon = "2026-01-25T12:00";
    bank.pay("yen", "SUCCEEDED", noon, noon, "currency", "JPY");

    assertThat(bank.reconcile("2026-01-25", "").out()).containsPattern("yen +- +100 JPY");
  }

  @Test
  void aRowSettlesAnUnknownPaymentOnlyForItsAmountAndLocksOneThatWasReleased() {
    String day = "2026-02-10";
    bank.pay("lost", "UNKNOWN", day);
    bank.pay("short", "UNKNOWN", day);
    bank.pay("released", "RELEASED", day);

    assertThat(bank.differences(day, "lost,100;short,99;released,100"))
        .containsExactly("released NOT_SUCCEEDED", "short AMOUNT_DIFFERS", "short NOT_SUCCEEDED");

    till.awaitStatus("lost", "SUCCEEDED");
    assertThat(till.sources("lost")).endsWith("statement");
    assertThat(till.status("short")).isEqualTo("UNKNOWN");
    assertThat(till.tryClaim("again", "order", "released")).isEqualTo("order_locked");
  }

  @Test
  void aPaymentAcrossMidnightMayBeOnEitherDayButNotOnNeither() {
    for (String order : List.of("early", "late", "neither")) {
      bank.pay(order, "SUCCEEDED", "2026-03-10T23:59:58", "2026-03-11T00:00:03");
    }
    bank.pay("by-their-clock", "SUCCEEDED", "2026-03-10T23:58", "2026-03-10T23:58");

    assertThat(bank.differences("2026-03-11", "late,100;by-their-clock,100")).isEmpty();
    assertThat(bank.command("2026-03-11", "--stored").out()).contains("incomplete", "2026-03-10");
    assertThat(bank.differences("2026-03-10", "early,100")).isEmpty();
    assertThat(bank.differences("2026-03-11", "late,100;by-their-clock,100"))
        .containsExactly("neither MISSING_IN_STATEMENT");
  }

  @Test
  void aTradeProbesOrderIsNoDifferenceUnlessItIsForRealMoney() {
    String probe = "hc_" + "0".repeat(23);

    assertThat(bank.differences("2026-03-20", probe + "a,1;" + probe + "b,500"))
        .containsExactly(probe + "b MISSING_IN_JOURNAL");
  }

  @Test
  void twoRowsOfOtherAmountsSettleNothing() {
    bank.pay("split", "UNKNOWN", "2026-02-20");

    assertThat(bank.differences("2026-02-20", "split,60;split,40"))
        .containsExactly("split NOT_SUCCEEDED", "split PAID_TWICE");
  }

  @Test
  void aDayThatIsNotOverIsLeftToTheDailyRun() {
    String tomorrow = LocalDate.now(Accountant.ZONE).plusDays(1).toString();

    assertThat(
            bank.reconcile(tomorrow, "ahead,1", "--json").json().required("complete").asBoolean())
        .isFalse();
    assertThat(bank.reconcile(tomorrow, "ahead,1", "--csv").err()).contains("the day is not over");
  }

  @Test
  void refundsAddUpOverTheDays() {
    bank.pay("returned", "SUCCEEDED", "2026-04-10");

    assertThat(bank.differences("2026-04-10", "returned,100;returned,-60")).isEmpty();
    assertThat(bank.differences("2026-04-11", "returned,-40")).isEmpty();
    assertThat(bank.differences("2026-04-11", "returned,-40")).isEmpty();
    assertThat(bank.differences("2026-04-12", "returned,-1"))
        .containsExactly("returned REFUND_EXCEEDS_PAYMENT");
  }

  @Test
  void aDamagedFileSettlesNothingAndLeavesTheLastRun() {
    String day = "2026-05-10";
    bank.pay("waiting", "UNKNOWN", day);
    bank.differences(day, "stranger,1");

    Program.Result result = bank.reconcile(day, "waiting,100;2.02612E+19,100");

    assertThat(result.exit()).isOne();
    assertThat(result.err()).contains("line 3", "2.02612E+19");
    till.awaitDrained();
    assertThat(till.status("waiting")).isEqualTo("UNKNOWN");
    assertThat(bank.command(day, "--stored").out()).contains("stranger");
  }

  @Test
  void csvKeepsOrdersAsTextInASpreadsheet() {
    Program.Result result =
        bank.reconcile("2026-06-10", "20261225000000000001,5;@SUM(A1),5;\"订单,一\",5", "--csv");

    assertThat(result.out().split("\r\n"))
        .satisfiesExactly(
            header -> assertThat(header).startsWith("\uFEFFchannel,date,kind,order,"),
            number -> assertThat(number).contains(",\"20261225000000000001\t\",5,"),
            formula -> assertThat(formula).contains(",'@SUM(A1),"),
            chinese -> assertThat(chinese).contains(",\"订单,一\","));
  }

  @Test
  void badUsageIsNamed() {
    assertThat(bank.command("25/12/2026").err()).contains("a day such as");
    assertThat(bank.command("2026-07-10").err()).contains("give --file");
    assertThat(bank.command("2026-07-10", "--stored").err()).contains("no run");
    assertThat(stack.cli("reconcile", "--channel", "wechat", "--date", "2026-07-10").exit())
        .isEqualTo(2);
  }
}
