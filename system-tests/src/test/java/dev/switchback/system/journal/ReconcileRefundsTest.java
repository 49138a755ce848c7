package dev.switchback.system.journal;

import static dev.switchback.system.harness.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.switchback.system.harness.Stack;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** A bank's refunds against the journal, on both databases. Each test has days of its own. */
@ParameterizedClass
@EnumSource(Store.class)
class ReconcileRefundsTest {
  private static final String GUARDED =
      """
      channels: {bank: {statement: {columns: {refund: refund}}}}
      routes: [{match: {path: /refunds}, action: refund}]
      """;
  private static final String LONG_AGO = "2025-06-01";

  private static Stack stack;
  private static Accountant bank;

  @Parameter Store store;

  @BeforeParameterizedClassInvocation
  static void start(Store store) {
    stack = Stack.create(Accountant.SETTINGS).configure(GUARDED).configure(store.yaml());
    bank = new Accountant(stack.startDaemon(), "order,amount,refund");
    bank.guardRefundsSince("2026-01-05T12:00");
  }

  @AfterParameterizedClassInvocation
  static void stop() {
    stack.close();
  }

  private static void paid(String... orders) {
    Stream.of(orders).forEach(order -> bank.pay(order, "SUCCEEDED", LONG_AGO));
  }

  @Test
  void eachKindOfDifferenceIsFoundAndASecondRunFindsTheSame() {
    String day = "2026-02-10";
    paid("a", "b", "c", "d", "e", "f", "g");
    Stream.of("a", "b", "c", "d")
        .forEach(order -> bank.refund(order, order + "1", "SUCCEEDED", day));
    bank.refund("e", "e1", "FAILED", day);
    bank.refund("g", "g1", "UNKNOWN", day);
    String rows = "a,-30,a1;c,-31,c1;d,-30,d1;d,-30,d1;e,-30,e1;f,-5,f1;h,-5,h1";

    for (int run = 0; run < 2; run++) {
      assertThat(bank.differences(day, rows))
          .containsExactly(
              "b REFUND_MISSING_IN_STATEMENT",
              "c REFUND_AMOUNT_DIFFERS",
              "d REFUNDED_TWICE",
              "e REFUND_NOT_SUCCEEDED",
              "f REFUND_MISSING_IN_JOURNAL",
              "h REFUND_WITHOUT_PAYMENT");
    }
    assertThat(bank.command(day, "--stored").out())
        .containsPattern("REFUND_AMOUNT_DIFFERS +c +0.31 +0.30 +SUCCEEDED +refund c1");
    assertThat(bank.command(day, "--stored", "--csv").out())
        .contains(",detail,refund,", ",f1,,,,0.05,,\r\n");
    assertThat(
            stack
                .api("GET", "/v1/reconciliations/bank/" + day, null)
                .json()
                .findValuesAsText("refund"))
        .containsExactly("b1", "c1", "d1", "e1", "f1");
    eventually(() -> assertThat(bank.refundRow("e1")).isEqualTo("FAILED late_success"));
    assertThat(bank.refundRow("g1")).isEqualTo("UNKNOWN");
  }

  @Test
  void aRowSettlesAnOpenRefundOnlyForItsAmount() {
    String day = "2026-03-10";
    paid("open");
    bank.refund("open", "lost", "UNKNOWN", day);
    bank.refund("open", "accepted", "PENDING", day);
    bank.refund("open", "short", "UNKNOWN", day);

    JsonNode run =
        bank.reconcile(day, "open,-30,lost;open,-30,accepted;open,-29,short", "--json").json();

    assertThat(run.path("settled_refunds").asInt()).isEqualTo(2);
    assertThat(run.findValuesAsText("refund")).containsOnly("short");
    new Till(stack).awaitDrained();
    assertThat(Stream.of("lost", "accepted", "short").map(bank::refundRow))
        .containsExactly("SUCCEEDED", "SUCCEEDED", "UNKNOWN amount_mismatch");
  }

  @Test
  void aRefundThatTookDaysMayBeOnAnyOfThemButNotOnNoneOrTwo() {
    paid("early", "late", "never", "both");
    Stream.of("early", "late", "never", "both")
        .forEach(order -> bank.refund(order, order, "SUCCEEDED", "2026-04-10", "2026-04-11"));
    String secondDay = "late,-30,;both,-30,both";

    assertThat(bank.differences("2026-04-11", secondDay)).isEmpty();
    assertThat(bank.command("2026-04-11", "--stored").out()).contains("incomplete", "2026-04-10");
    assertThat(bank.differences("2026-04-10", "early,-30,;both,-30,both")).isEmpty();
    assertThat(bank.differences("2026-04-11", secondDay))
        .containsExactly("both REFUNDED_TWICE", "never REFUND_MISSING_IN_STATEMENT");
  }

  @Test
  void aRefundWhoseRowMayBeTheOddOneIsNotAlsoMissing() {
    paid("garbled", "overnight", "sound");
    bank.pay("same-day", "SUCCEEDED", "2026-07-10");
    Stream.of("garbled", "same-day", "sound")
        .forEach(order -> bank.refund(order, order, "SUCCEEDED", "2026-07-10"));
    bank.refund("overnight", "overnight", "SUCCEEDED", "2026-07-10", "2026-07-11");
    bank.refund("garbled", "later", "SUCCEEDED", "2026-07-11");

    assertThat(
            bank.differences(
                "2026-07-10",
                "same-day,100,;sound,-30,sound;sound,-1,x1;sound,-1,x2;"
                    + "garbled,-3x,garbled;overnight,-3x,overnight;same-day,-3x,same-day"))
        .filteredOn(one -> !one.startsWith("sound"))
        .containsExactly("garbled ODD_ROW", "overnight ODD_ROW", "same-day ODD_ROW");
    assertThat(bank.differences("2026-07-11", ""))
        .containsExactly("garbled REFUND_MISSING_IN_STATEMENT");
  }

  @Test
  void aRefundForAnOrderNeverSeenIsSettledAndIsMissedOnNoChannel() {
    String day = "2026-05-10";
    bank.refund("elsewhere", "elsewhere1", "SUCCEEDED", day);
    bank.refund("ours", "ours1", "UNKNOWN", day);

    assertThat(bank.differences(day, "theirs,-30,ours1"))
        .containsExactly("theirs REFUND_WITHOUT_PAYMENT");
    eventually(() -> assertThat(bank.refundRow("ours1")).isEqualTo("SUCCEEDED"));
  }

  @Test
  void refundsUnderNumbersThatWeNeverLearnAreANoteAndNoDifference() {
    String day = "2026-06-10";
    paid("renamed");
    bank.refund("renamed", "mine", "SUCCEEDED", day);

    assertThat(bank.differences(day, "renamed,-30,P77")).isEmpty();
    assertThat(bank.command(day, "--stored").out()).contains("refunds.reference_field");
  }

  @Test
  void aRefundIsMissingInTheJournalOnlyIfItIsYoungerThanTheGuard() {
    paid("before");
    bank.pay("after", "SUCCEEDED", "2026-01-05T13:00", "2026-01-05T13:00");

    assertThat(bank.differences("2026-01-04", "before,-1,x1")).isEmpty();
    assertThat(bank.differences("2026-01-05", "before,-1,x2;after,100,;after,-1,x3"))
        .containsExactly("after REFUND_MISSING_IN_JOURNAL");
    assertThat(bank.differences("2026-01-06", "before,-1,x4"))
        .containsExactly("before REFUND_MISSING_IN_JOURNAL");
  }
}
