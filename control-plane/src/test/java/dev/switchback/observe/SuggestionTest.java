package dev.switchback.observe;

import static org.assertj.core.api.Assertions.assertThat;

import dev.switchback.config.AmountUnit;
import dev.switchback.config.ConfigFile;
import dev.switchback.config.ConfigSource;
import dev.switchback.daemon.Config;
import dev.switchback.files.Resources;
import dev.switchback.payment.PaymentsConfig;
import dev.switchback.payment.RefundsConfig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SuggestionTest {
  private static final String STARTER = Resources.text("starter.yml");
  private static final String HEAD = STARTER.substring(0, STARTER.indexOf("\npayments:") + 1);
  private static final String ORDER = "order|orderNo";
  private static final String AMOUNT = "has|amount";
  private static final String NUMBER = "refund_part|refundNo|number";
  private static final String REFUNDED = "refund_part|refund_fee|amount";
  private static final String TOTAL = "refund_part|total_fee|other_amount";
  private static final String CAPPED =
      HEAD + "payments: {order_field: orderNo, amount_field: total_fee}\n";

  @TempDir private Path dir;
  private final Traffic traffic = new Traffic();
  private String text = "";

  private ConfigSource source(String file) {
    return new ConfigSource(dir.resolve("switchback.yml"), file);
  }

  /** The suggestion, pasted where the starter says. A second round must add nothing. */
  private Config paste(String file) {
    text = suggest(file);
    Config pasted = Config.of(source(HEAD + text));
    assertThat(Config.of(source(HEAD + suggest(HEAD + text))).forObserving())
        .isEqualTo(pasted.forObserving());
    return pasted;
  }

  private String suggest(String file) {
    ConfigSource source = source(file);
    return Suggestion.of(
        traffic.survey(), Config.of(source).forObserving(), ConfigFile.asWritten(source));
  }

  private List<String> routesFor(String file) {
    return paste(file).routes().stream().map(route -> route.action() + " " + route.path()).toList();
  }

  private List<String> outcomesFor(String file) {
    return paste(file).outcomes().stream()
        .map(
            rule ->
                rule.conditions().fields().stream()
                    .map(field -> " " + field.name() + "=" + field.values())
                    .reduce(String.valueOf(rule.payment()), String::concat))
        .toList();
  }

  private String comments() {
    return text.replaceAll("\n *# ", " ");
  }

  @Test
  void theStarterObservesGuardsPaymentsAndPassesTheRest() {
    Config starter = Config.of(source(STARTER));

    assertThat(starter.payments().orderField()).isEqualTo("out_trade_no");
    assertThat(starter.forObserving().warning().orElseThrow()).contains("only observes");
    assertThat(routesFor(STARTER)).containsExactly("PAY /payments", "REFUND /refunds", "PASS /");
    assertThat(text).contains("No payment has been observed yet");
  }

  @Test
  void theWarningNamesTheRoutesThatStillObserve() {
    String enforcing = HEAD.replace("mode: observe", "mode: enforce");

    assertThat(Config.of(source(enforcing)).forObserving().warning()).isEmpty();
    assertThat(
            Config.of(source(enforcing + "routes: [{name: cards, mode: observe}]"))
                .forObserving()
                .warning()
                .orElseThrow())
        .contains("only observe", "cards");
  }

  @Test
  void allThatTheFileSetsIsKeptWithItsPlaceholders() throws IOException {
    Files.writeString(dir.resolve("token"), "hunter2");
    String file =
        HEAD
            + """
            payments:
              order_field: orderNo
              fingerprint_ignore: stamp
              status_url: "http://127.0.0.1:9000/s/{order}?token=${file:token}"
            routes:
              - {name: 微信, match: {path: /wx, fields: {way: ["007", "no", "a: \\"b\\""]}}, channels: [wechat]}
            outcomes:
              - {match: {fields: {code: 2001}}, payment: FAILED}
            """;
    Config before = Config.of(source(file));
    traffic.to("/pay", ORDER, "volatile|sign", "answer|code=2001|200 refusal bare");
    traffic.add(5, "/pay", "answer|code=500|200 fault bare");

    Config after = paste(file);

    assertThat(text).contains("${file:token}").doesNotContain("hunter2");
    assertThat(after.payments().fingerprintIgnore()).containsExactly("stamp", "sign");
    assertThat(after.routes()).hasSize(2).startsWith(before.routes().get(0));
    assertThat(after.outcomes()).hasSize(2).startsWith(before.outcomes().get(0));
  }

  @Test
  void noErrorIsTakenToMeanNotCharged() {
    traffic.to("/payments", ORDER, "answer|code=0|200 success");
    for (String code : List.of("402", "DECLINED", "PARAM_ERROR", "NOT_SENT", "500", "-1")) {
      traffic.add(1, "/payments", "answer|code=" + code + "|200 refusal bare");
    }

    assertThat(outcomesFor(STARTER))
        .containsExactlyInAnyOrder(
            "UNKNOWN code=[-1, 500]",
            "UNKNOWN code=[402, DECLINED, NOT_SENT, PARAM_ERROR]",
            "PENDING code=[0]",
            "UNKNOWN");
  }

  @Test
  void aCodeThatWasNeverSeenIsNotTakenForSuccess() {
    traffic.to("/payments", ORDER, "answer|code=0 data.orderState=1 status=ok|200 success");

    assertThat(outcomesFor(STARTER)).containsExactly("PENDING code=[0]", "UNKNOWN");
  }

  @Test
  void anErrorInsideAnOuterSuccessGoesBeforeTheRuleForThatSuccess() {
    traffic.to("/payments", ORDER, "answer|code=0|200 success");
    String pasted = HEAD + suggest(STARTER);
    traffic.add(1, "/payments", "answer|code=0 data.status=FAILED|200 success");

    assertThat(outcomesFor(pasted))
        .containsExactly("UNKNOWN data.status=[FAILED]", "PENDING code=[0]", "UNKNOWN");
  }

  @Test
  void goodAnswersThatShareNoCodeGetNoLastRule() {
    traffic.to("/payments", ORDER, "answer|code=0|200 success", "answer||200 ");

    assertThat(outcomesFor(STARTER)).isEmpty();
  }

  @Test
  void anErrorsRuleGoesBeforeOneForEverySuccess() {
    traffic.to("/pay", ORDER, "answer|code=500|200 fault bare");

    assertThat(paste(HEAD + "outcomes: [{match: {status: 2xx}, payment: SUCCEEDED}]").outcomes())
        .map(rule -> String.valueOf(rule.payment()))
        .containsExactly("UNKNOWN", "SUCCEEDED");
  }

  @Test
  void aFieldIsNotIgnoredJustBecauseRetriesDifferInIt() {
    traffic.to("/payments", ORDER, "volatile|nonce", "differs|nonce", "differs|amount");
    assertThat(paste(STARTER).payments().fingerprintIgnore()).isEmpty();
    assertThat(comments()).contains("Retries also differed in amount, nonce.");

    traffic.to("/payments", "volatile|sign");
    assertThat(paste(STARTER).payments().fingerprintIgnore()).containsExactly("nonce", "sign");
  }

  @Test
  void whatFollowsAPaymentIsKeptOutOfItsRoute() {
    traffic.to("/payments", ORDER).to("/payments/*/refund", ORDER, AMOUNT).to("/payments/query");

    assertThat(routesFor(STARTER))
        .containsExactly(
            "PASS /payments/{order}/refund",
            "PASS /payments/query",
            "PAY /payments",
            "REFUND /refunds",
            "PASS /");
  }

  @Test
  void aRefundGetsItsOwnAmountAndGoesBeforeThePayRouteAndAfterItsQueries() {
    traffic.to("/pay", ORDER).to("/pay/refund/query", ORDER, NUMBER);
    traffic.to("/pay/refund", ORDER, NUMBER, REFUNDED, TOTAL, "reference|refundOrderId|likely");
    traffic.to("/pay/refund/wx", ORDER, NUMBER, REFUNDED, "has|result");
    traffic.to("/pay/refund/audit", ORDER, NUMBER, REFUNDED);

    assertThat(routesFor(CAPPED))
        .containsExactlyInAnyOrder(
            "PASS /pay/refund/audit",
            "PASS /pay/refund/query",
            "PASS /pay/refund/wx",
            "REFUND /pay/refund",
            "PAY /pay")
        .endsWith("REFUND /pay/refund", "PAY /pay");
    assertThat(paste(CAPPED).payments().refunds())
        .isEqualTo(new RefundsConfig("refundNo", "refund_fee", "refundOrderId", null));
  }

  @Test
  void theStartersRefundRouteIsFittedToTheTraffic() {
    traffic.to("/payments", ORDER).to("/refunds/notify", ORDER, NUMBER);
    traffic.to("/refunds", "order|billNo", NUMBER, "volatile|sign");

    Config config = paste(STARTER);

    assertThat(config.routes())
        .map(route -> route.action() + " " + route.path() + " " + route.orderField())
        .containsSubsequence(
            "PASS /refunds/notify null", "REFUND /refunds billNo", "REFUND /refunds null");
    assertThat(config.payments().refunds().idField()).isEqualTo("refundNo");
    assertThat(config.payments().fingerprintIgnore()).containsExactly("sign");
    assertThat(comments()).contains("no cap until");
  }

  @Test
  void aRefundThatOnlyFollowsIsGuardedAndEachGetsItsOwnAmount() {
    traffic.to("/a/refund", ORDER, NUMBER, REFUNDED);
    traffic.to("/b/refund", ORDER, "keyed", "refund_part|amount|plain_amount");

    assertThat(paste(CAPPED + "routes: [{match: {path: /a/refund}, action: follow}]").routes())
        .map(route -> route.action() + " " + route.amountField())
        .containsExactly("REFUND null", "FOLLOW null", "REFUND amount");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      value = {
        "order|orderNo refund_part|refundNo|number refund_part|total_fee|other_amount; Is it one of total_fee?",
        "order|orderNo keyed refund_part|amount|plain_amount refund_part|fee|other_amount; Is it one of amount, fee?",
        "order|orderNo keyed refund_part|refund_fee|amount decimal|refund_fee; has decimals",
        "order|orderNo refund_part|ticketNo|possible_number; Is it one of ticketNo?",
        "order|orderNo refund_part|refundNo|number shared|refundNo; a number of its own",
        "order|payOrderId keyed; If payOrderId is the order",
        "order|orderNo refund_part|refundNo|number differs|refundNo; No amount was found",
        "keyed; No order was found",
        "unread_body; bodies were not read"
      })
  void aRefundThatMightBeMisreadGetsOnlyAComment(String facts, String comment) {
    traffic.to("/refund", facts.split(" "));

    assertThat(routesFor(CAPPED)).isEmpty();
    assertThat(comments()).contains("UNGUARDED: 20 writes to POST /refund", comment);
  }

  @Test
  void theStartersRouteIsFlaggedIfItWouldRefuseTheRefunds() {
    traffic.to("/refunds", "order|out_trade_no");

    paste(STARTER);

    assertThat(comments()).contains("CHECK: 20 writes to POST /refunds", "Each needs a key");
  }

  @Test
  void aRefundIsNotTakenOffItsRouteForLackOfAnAmount() {
    traffic.to("/refunds/full", "order|out_trade_no", NUMBER);

    assertThat(routesFor(STARTER)).containsExactly("PAY /payments", "REFUND /refunds", "PASS /");
  }

  @Test
  void refundsWithDecimalsAreReadInMajorUnits() {
    traffic.to("/refund", ORDER, NUMBER, REFUNDED, "decimal|refund_fee");

    assertThat(paste(HEAD).payments().amountUnit()).isEqualTo(AmountUnit.MAJOR);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      value = {
        "amount|amount|sum; amount MINOR null",
        "amount|amount|sum currency|currency|code; amount MINOR currency",
        "amount|total_fee|sum currency|fee_type|odd; total_fee MINOR null",
        "amount|money|sum decimal|money; money MAJOR null",
        "amount|amount|sum decimal|amount currency|currency|code; amount MAJOR currency"
      })
  void thePaymentsAmountIsReadWhereOnlyOneFieldAndUnitFit(String facts, String read) {
    traffic.to("/payments", (ORDER + " " + facts).split(" "));

    PaymentsConfig payments = paste(STARTER).payments();

    assertThat(
            payments.amountField() + " " + payments.amountUnit() + " " + payments.currencyField())
        .isEqualTo(read);
    assertThat(comments()).contains("No refund was observed");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      value = {
        "amount|amount|sum amount|shipping_fee|other; refund_part|refundAmount|amount; Is it one of amount, shipping_fee?",
        "amount|price|other; refund_part|refundAmount|amount; named as all that is paid",
        "amount|amount|sum amount|amount|odd; refund_part|refundAmount|amount; always a number",
        "amount|total_amount|sum; refund_part|refund_amount|amount; does not show its unit",
        "amount|amount|sum decimal|amount; refund_part|refund_fee|amount; does not show its unit",
        "amount|total_fee|sum; refund_part|amount|plain_amount decimal|amount; does not show its unit",
        "amount|amount|sum decimal|amount fine|amount; keyed; currency_field that was not found",
        "amount|total_fee|sum; refund_part|total_fee|other_amount; the refunds' own amount_field"
      })
  void aPaymentsAmountInDoubtGetsOnlyAComment(String ofPayments, String ofRefunds, String comment) {
    traffic.to("/payments", (ORDER + " " + ofPayments).split(" "));
    traffic.to("/refund", (ORDER + " " + NUMBER + " " + ofRefunds).split(" "));

    assertThat(paste(STARTER).payments().amountField()).isNull();
    assertThat(comments()).contains("CHECK: set amount_field", comment, "no cap until");
    assertThat(routesFor(STARTER)).contains("REFUND /refund");
  }

  @Test
  void aFewWholeAmountsDoNotShowTheirUnit() {
    traffic.to("/payments", ORDER).add(9, "/payments", "amount|amount|sum");
    assertThat(paste(STARTER).payments().amountField()).isNull();

    traffic.add(1, "/payments", "amount|amount|sum");
    assertThat(paste(STARTER).payments().amountField()).isEqualTo("amount");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{match: {path: /other}, action: pay, mode: enforce}",
        "{match: {path: /other, amount: {min: 5000}}, channels: [bank]}"
      })
  void anAmountIsNotSuggestedWhereItWouldChangeAnotherRoute(String route) {
    traffic.to("/pay", ORDER, "amount|total_fee|sum");

    assertThat(paste(HEAD + "routes: [" + route + "]").payments().amountField()).isNull();
  }

  @Test
  void aFewUnreadAnswersLeaveTheLastRulesAndManyDoNot() {
    traffic
        .to("/payments", ORDER, "answer|code=0|200 success")
        .add(2, "/payments", "unread_answer");
    assertThat(outcomesFor(STARTER)).containsExactly("PENDING code=[0]", "UNKNOWN");

    traffic.add(8, "/payments", "unread_answer");
    assertThat(outcomesFor(STARTER)).isEmpty();
    assertThat(comments()).contains("no last rule");
  }

  @Test
  void theStartersStepsCheckTheFileBeforeItIsEnforced() {
    assertThat(HEAD).containsSubsequence("--suggest", "`switchback check`", "enforce");
  }

  @Test
  void theLastRulesDoNotTakeAGoodRefundForAnError() {
    traffic.to("/payments", ORDER, "answer|code=0|200 success");
    traffic.to("/refund", ORDER, NUMBER, "answer|result_code=SUCCESS|200 success");
    traffic.add(1, "/refund", "answer|result_code=FAIL|200 failure bare");

    assertThat(outcomesFor(STARTER)).containsExactly("UNKNOWN result_code=[FAIL]");
    assertThat(comments()).contains("judge the answers to refunds too", "No code was found");
  }

  @Test
  void ofTwoStepsOfAnOrderOnlyOneLocksIt() {
    traffic.to("/checkout", ORDER, AMOUNT);
    traffic.to("/cashier/pay", ORDER, "has|method", "after|POST /checkout");

    assertThat(routesFor(HEAD)).containsExactly("PAY /cashier/pay");
    assertThat(comments()).contains("If POST /checkout charges");
  }

  @Test
  void eachPathGetsItsOwnPlaceForTheOrder() {
    traffic.to("/a/pay", ORDER).to("/a/pay", ORDER).to("/charge", "order|billNo");
    traffic.to("/orders/{order}/pay", "order|{order}");

    Config config = paste(HEAD);

    assertThat(config.payments().orderField()).isEqualTo("orderNo");
    assertThat(config.routes())
        .map(route -> route.path() + " " + route.orderField())
        .containsExactly("/orders/{order}/pay null", "/charge billNo", "/a/pay null");
  }

  @Test
  void paymentsThatMissEveryRouteForAMethodAreGuardedToo() {
    traffic.to("/pay", ORDER);
    String route = "routes: [{match: {fields: {way: wx}}, channels: [wechat], action: %s}]";

    assertThat(routesFor(HEAD + route.formatted("pay"))).containsExactly("PAY null", "PAY /pay");
    paste(HEAD + route.formatted("route"));
    assertThat(comments()).contains("UNGUARDED: 20 writes to POST /pay");
  }

  @Test
  void anOrderThatWasNotFoundIsAskedForAndNotGuessed() {
    traffic.to("/pay", AMOUNT, "number|ticketNo").to("/charge", "unread_body");

    assertThat(paste(HEAD).payments().orderField()).isNull();
    assertThat(comments()).contains("Is it one of ticketNo?", "Its bodies were not read");
  }

  @Test
  void theFirstWritesToAnUnknownWordAreCountedWithTheLaterOnes() {
    traffic.to("/?/pay", ORDER).to("/teahouse/pay", ORDER);

    assertThat(routesFor(HEAD)).containsExactly("PAY /teahouse/pay");
    assertThat(comments()).contains("40 writes");
  }
}
