package dev.switchback.system.journal;

import static dev.switchback.system.journal.Till.fields;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.switchback.cli.Main;
import dev.switchback.harness.Program;
import dev.switchback.json.Json;
import dev.switchback.redis.Script;
import dev.switchback.system.harness.Answer;
import dev.switchback.system.harness.Stack;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import picocli.CommandLine.Help.Ansi;

/** The report, on payments that the real scripts made. */
class ReportTest {
  private static final String DAY = "2026-01-10";
  private static final String NEXT_DAY = "2026-01-11";
  private static final String ZONE = "Asia/Shanghai";

  @AutoClose
  private final Stack stack =
      Stack.create(
          """
          channels:
            wechat: {}
            bank: {statement: {format: csv, amount_unit: minor, currency: CNY, columns: {fee: fee}}}
          payments: {order_field: order}
          """);

  private final Till till = new Till(stack);
  private final Accountant accountant = new Accountant(stack, "order,amount,fee");

  private void start(Store store) {
    stack.configure(store.yaml()).startDaemon();
  }

  private void observe(Object... pairs) {
    Map<String, Object> observation = fields(pairs);
    stack
        .redis()
        .client()
        .eval(Script.load("payment/observe").source(), 0, "", Json.write(observation));
  }

  private void callBack(String attempt, String amount) {
    observe("source", "callback", "status", "SUCCEEDED", "attempt", attempt, "amount", amount);
  }

  private void callBackUnseen(String number, String amount) {
    observe(
        "source",
        "callback",
        "status",
        "SUCCEEDED",
        "unseen",
        true,
        "may_be_claimed",
        true,
        "channel",
        "wechat",
        "channel_reference",
        number,
        "amount",
        amount);
  }

  private void moveAllToNoon() {
    till.awaitDrained();
    accountant.write("UPDATE payments SET created_ms = ?", Accountant.millis(DAY + "T12:00"));
  }

  private Program.Result report(String from, String to, String... options) {
    Program.Result result =
        stack.cli(
            Stream.concat(
                    Stream.of("report", "--from", from, "--to", to, "--zone", ZONE),
                    Stream.of(options))
                .toArray(String[]::new));
    assertThat(result.exit()).as(result.err()).isZero();
    return result;
  }

  private static void assertHas(JsonNode figures, String expected) {
    Json.tree(expected.replace('\'', '"'))
        .properties()
        .forEach(
            one ->
                assertThat(figures.get(one.getKey())).as(one.getKey()).isEqualTo(one.getValue()));
  }

  @ParameterizedTest
  @EnumSource
  void eachAttemptIsCountedOnceUnderItsStateAndRefundsApart(Store store) {
    start(store);
    till.pay("a", "SUCCEEDED", "amount", "12500");
    till.pay("b", "SUCCEEDED");
    till.pay("c", "FAILED");
    List.of("CANCELLED", "RELEASED", "PENDING", "UNKNOWN").forEach(one -> till.pay(one, one));
    till.claim("sending");
    till.pay("old", "SUCCEEDED", "channel", "retired");
    refund("r1", "order-a", "SUCCEEDED");
    refund("r2", "order-a", "PENDING");
    refund("r3", "order-a", "FAILED");
    refund("r4", "never-seen", "SUCCEEDED");
    moveAllToNoon();

    JsonNode report = report(DAY, DAY, "--json").json();

    assertThat(report.path("channels").findValuesAsText("name"))
        .containsExactly("wechat", "bank", "retired");
    assertHas(
        report.at("/channels/0"),
        """
        {'attempts':8,'succeeded':2,'declined':1,'cancelled':1,'released':1,'open':3,'conflicts':0,
         'approval_rate':0.6667,'paid_total':12600,'refunds':1,'refunded_total':30,'open_refunds':1}
        """);
    assertHas(report.at("/channels/1"), "{'attempts':0,'paid_total':0}");
    assertHas(report.path("without_channel"), "{'attempts':0,'refunds':1,'refunded_total':30}");
    assertHas(report, "{'current':true,'incidents':[],'approval_gain':[],'unshifted_routes':[]}");
  }

  @Test
  void aCsvThatDoesNotFitTheDiskFailsTheCommand() throws IOException {
    stack.startDaemon();
    StringWriter err = new StringWriter();
    String[] report = {"report", "--csv", "-c", stack.configFile().toString()};

    try (PrintWriter full = new PrintWriter("/dev/full", UTF_8)) {
      assertThat(Main.run(full, new PrintWriter(err), Ansi.OFF, report)).isOne();
    }

    assertThat(err.toString()).contains("the disk is full");
  }

  private void refund(String number, String order, String state) {
    till.pay(number, state, "kind", "refund", "refund", number, "order", order, "amount", "30");
  }

  @ParameterizedTest
  @EnumSource
  void thePaidTotalIsWhatWasVerifiedAndMoneyInConflictStandsApart(Store store) {
    start(store);
    callBack(till.pay("told-later", "PENDING", "amount", null), "7");
    till.pay("never-told", "SUCCEEDED", "amount", null, "order", "\"paid_amount\":\"9\"");
    String accepted = till.pay("accepted", "PENDING");
    callBack(accepted, "60");
    till.resolve(accepted, "SUCCEEDED");
    callBack(till.pay("short", "PENDING", "amount", "9000"), "8000");
    callBack(till.pay("late", "FAILED", "amount", "500"), "500");
    moveAllToNoon();

    assertHas(
        report(DAY, DAY, "--json").json().at("/channels/0"),
        """
        {'attempts':5,'succeeded':3,'declined':1,'open':1,'paid_total':67,'paid_without_amount':1,
         'conflicts':2,'conflict_total':8500}
        """);
    assertThat(report(DAY, DAY).out())
        .contains(
            "wechat: charged in open conflicts, and not in PAID: 85.00",
            "wechat: paid with no known amount, so not in PAID: 1");
  }

  @ParameterizedTest
  @EnumSource
  void aRequestThatNamesNoCurrencyTakesTheOneThatWasPaid(Store store) {
    start(store);
    till.pay("yen", "PENDING", "amount", null);
    till.pay("dollars", "PENDING", "amount", "2000");
    till.pay("misread", "PENDING", "amount", "50000");
    till.awaitDrained();
    till.report("SUCCEEDED", "key", "yen", "amount", 5000, "currency", "JPY");
    till.report("SUCCEEDED", "key", "dollars", "amount", 2000, "currency", "USD");
    till.report("SUCCEEDED", "key", "misread", "amount", 500, "currency", "JPY");
    moveAllToNoon();

    assertThat(report(DAY, DAY).out()).contains("5000 JPY and 20.00 USD");
    assertThat(till.show("misread").has("currency")).isFalse();
    assertThat(stack.cli("payment", "show", "misread").out())
        .contains("paid 5.00, expected 500.00");
  }

  @ParameterizedTest
  @EnumSource
  void aSuccessThatNeverPassedTheGatewayIsPaidOnceAndRaisesNoApprovalRate(Store store) {
    start(store);
    callBackUnseen("stranger", "4000");
    String own = till.claim("own");
    callBackUnseen("P-1", "100");
    observe("source", "answer", "attempt", own, "status", "SUCCEEDED", "channel_reference", "P-1");
    till.pay("declined", "FAILED");
    moveAllToNoon();

    assertHas(
        report(DAY, DAY, "--json").json().at("/channels/0"),
        """
        {'attempts':3,'succeeded':2,'unguarded':1,'released':0,'paid_total':4100,'approval_rate':0.5}
        """);
  }

  @ParameterizedTest
  @EnumSource
  void aPaymentBelongsToTheDayItBeganAndFeesToTheDayOfTheirStatement(Store store) {
    start(store);
    accountant.pay("first", "SUCCEEDED", DAY + "T00:00", DAY + "T00:10", "currency", "CNY");
    accountant.pay(
        "last", "SUCCEEDED", DAY + "T23:59:59.999", NEXT_DAY + "T00:10", "currency", "156");
    accountant.pay(
        "next", "SUCCEEDED", NEXT_DAY + "T00:00", NEXT_DAY + "T00:10", "currency", "JPY");
    accountant.pay("before", "SUCCEEDED", "2026-01-09T23:59:59.999", DAY + "T00:10");
    accountant.reconcile(DAY, "first,100,6");

    assertThat(report(DAY, NEXT_DAY).out())
        .containsIgnoringWhitespaces(
            "2026-01-10 to 2026-01-11, in Asia/Shanghai",
            """
            CHANNEL  DAY         PAID                  REFUNDS  REFUNDED  FEES
            wechat   total       0.00                  0        0.00      -
            bank     2026-01-10  2.00 CNY              0        0.00 CNY  0.06 CNY
            bank     2026-01-11  100 JPY               0        0.00 CNY  -
            bank     total       2.00 CNY and 100 JPY  0        0.00 CNY  0.06 CNY
            """,
            "bank: days with fees from a statement: 1 of 2",
            "No incidents.");
    assertThat(report(DAY, NEXT_DAY, "--csv").out())
        .startsWith("\uFEFFchannel,date,currency,attempts,")
        .contains("\r\nbank,2026-01-10,CNY,2,2,", ",2.00,0.00,0.00,0.06,Asia/Shanghai,false\r\n")
        .hasLineCount(5);
    assertThat(report(DAY, DAY, "--csv", "--incidents").out())
        .startsWith("\uFEFFchannel,from,to,cause,")
        .hasLineCount(1);
  }

  @ParameterizedTest
  @EnumSource
  void aTotalBeyondSixtyFourBitsIsExact(Store store) {
    start(store);
    for (int i = 0; i < 11; i++) {
      till.pay("huge-" + i, "SUCCEEDED", "amount", "999999999999999999");
    }
    moveAllToNoon();

    assertThat(report(DAY, DAY).out()).contains(" 109999999999999999.89 ");
    assertThat(report(DAY, DAY, "--csv").out()).contains(",109999999999999999.89,");
  }

  @Test
  void withoutDaysItIsOfTodayAndWithoutRedisItSaysThatTheJournalMayBeBehind() {
    start(Store.SQLITE);
    LocalDate before = LocalDate.now(ZoneOffset.UTC);
    JsonNode today = stack.cli("report", "--zone", "UTC", "--json").json();
    assertThat(LocalDate.parse(today.path("from").asText()))
        .isBetween(before, LocalDate.now(ZoneOffset.UTC))
        .hasToString(today.path("to").asText());

    stack.redis().kill();

    assertThat(report(DAY, DAY).out()).contains("the journal is behind");
    assertThat(report(DAY, DAY, "--csv").out()).contains(",Asia/Shanghai,true\r\n");
  }

  @Test
  void aMistakeIsRefusedByName() {
    start(Store.SQLITE);
    Map.of(
            "from=2026-01-01&to=2026-12-31", "at most 92 days",
            "from=2026-01-02&to=2026-01-01", "is after to",
            "from=yesterday", "a day such as",
            "zone=Mars", "zone",
            "format=xlsx", "format",
            "incidents=true", "goes with format=csv",
            "channel=bank", "unknown parameter")
        .forEach(
            (query, cause) -> {
              Answer answer = stack.api("GET", "/v1/report?" + query, null);
              assertThat(answer.status()).as(query).isEqualTo(400);
              assertThat(answer.text()).contains(cause);
            });
    Program.Result tooLong = stack.cli("report", "--from", "2020-01-01", "--csv");
    assertThat(tooLong.err()).contains("at most 92 days");
    assertThat(tooLong.out()).isEmpty();
    assertThat(stack.cli("report", "--json", "--csv").exit()).isEqualTo(2);
    assertThat(stack.cli("report", "--incidents").exit()).isEqualTo(2);
  }
}
