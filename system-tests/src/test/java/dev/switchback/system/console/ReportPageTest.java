package dev.switchback.system.console;

import static dev.switchback.system.harness.Eventually.eventually;
import static dev.switchback.system.routing.Routed.run;
import static java.time.ZoneOffset.UTC;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.switchback.json.Json;
import dev.switchback.system.harness.Http;
import dev.switchback.system.harness.Reply;
import dev.switchback.system.harness.Stack;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.Locale;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.Keys;

/** The Report page, after a real outage of one channel and an operator's override of another. */
@Tag("slow")
class ReportPageTest {
  private static final String MARKUP = "<img/src=x><b>银行</b>";
  private static final String BANK = "#report-incidents [data-key^=bank]";
  private static final String CARDS = "#report-channels [data-key=cards]";
  private static final String REQUESTS =
      "performance.getEntriesByType('resource').filter((it) => it.name.includes('v1/%s')).length";

  @AutoClose
  private static final Stack STACK =
      Stack.create(
              """
              admin: {tokens: {viewer: {token: read-token, scope: read}}}
              payments: {order_field: order, amount_field: amount, currency_field: currency}
              routes:
                - {name: abroad, match: {path: /abroad}, channels: [cards]}
                - {name: home, match: {path: /pay}, channels: [bank, cards]}
              channels:
                bank: {weight: 50}
                cards: {weight: 50, statement: {format: csv, currency: CNY, columns: {fee: fee}}}
                wallet: {weight: 10}
              """)
          .allowLog("bank")
          .start();

  @AutoClose private static final Browser BROWSER = new Browser();

  private static LocalDate from;
  private static LocalDate to;
  private static String days;
  private static int orders;
  private static JsonNode outage;

  @BeforeAll
  static void haveAnOutage() throws IOException {
    from = LocalDate.now(UTC).minusDays(2);
    to = from.plusDays(3);
    days = "from=" + from + "&to=" + to;
    STACK
        .backend()
        .answer(
            request ->
                "bank".equals(request.channel())
                    ? Reply.status(500)
                    : Reply.status(200).header("X-Payment-Status", "SUCCEEDED"));
    // A quick run of payments may end with the channel only paused, and the operator as the cause.
    eventually(
        () -> {
          for (int n = 0; n < 10; n++) {
            pay("/pay", "order-" + orders++, 12500, "CNY");
          }
          JsonNode incident = report().at("/incidents/0");
          assertThat(incident.path("cause").asText()).isEqualTo("live_traffic");
          assertThat(incident.path("saved").asInt()).isPositive();
        });
    run(STACK, "degrade", "bank", "--reason", "keep it out");
    run(STACK, "degrade", "wallet", "--reason", MARKUP + " " + "x".repeat(200));
    run(STACK, "restore", "wallet", "--now");
    pay("/abroad", "yen", 500, "JPY");
    Path bill = Files.writeString(STACK.dir().resolve("bill.csv"), "order,amount,fee\nC,9,0.13\n");
    STACK.cli("reconcile", "--channel=cards", "--date=" + from, "--file=" + bill);
    eventually(
        () -> {
          JsonNode report = report();
          assertThat(report.path("incidents")).hasSize(2);
          outage = report.at("/incidents/0");
          assertThat(outage.path("failed").asInt()).isPositive();
          assertThat(outage.path("saved").asInt()).isPositive();
        });
  }

  private static JsonNode report() {
    return STACK.api("GET", "/v1/report?zone=UTC&" + days, null).json();
  }

  private static void pay(String path, String order, int amount, String currency) {
    String body = Json.write(Map.of("order", order, "amount", amount, "currency", currency));
    Http.post(STACK.gateway(path), body, "Idempotency-Key", order);
  }

  @BeforeEach
  void openSignedOut() {
    BROWSER.openSignedOut(STACK.admin("/#/report?" + days));
  }

  @AfterEach
  void checkTheBrowsersLog() {
    assertThat(BROWSER.complaints()).isEmpty();
  }

  private static String yuan(int payments) {
    return String.format(Locale.ROOT, "%,d.00 CNY", 125 * payments);
  }

  @Test
  void anIncidentSaysWhatItCostAndWhatWasSavedAndLeadsToItsPayments() {
    int failed = outage.path("failed").asInt();
    int saved = outage.path("saved").asInt();
    BROWSER.signIn("read-token");

    BROWSER.awaitText(
        BANK,
        "Not over",
        "Its payments failed",
        failed + " orders not yet known\n" + yuan(failed),
        failed + " payments failed (" + yuan(failed) + ")",
        saved + " paid on another channel\n" + yuan(saved));
    BROWSER.awaitText("#report-incidents", "An operator took it out", MARKUP);
    BROWSER.awaitText(CARDS, yuan(orders - failed) + "\n500 JPY", "100%", "0.13 CNY\n1 of 4 days");
    assertThat(BROWSER.evaluate("document.querySelectorAll('main img, main b').length"))
        .isEqualTo(0L);
    assertThat(BROWSER.evaluate("document.getElementById('report-gains')")).isNull();
    BROWSER.screenshot("report");

    BROWSER.click(BANK + " a");

    assertThat(BROWSER.address())
        .contains("#/payments?channel=bank&from=" + outage.path("from").asText().substring(0, 10));
  }

  @Test
  void theKeyboardAloneOpensTheFoldsDownloadsAndChoosesDays() {
    BROWSER.signIn("read-token");
    BROWSER.awaitText(CARDS, "JPY");

    BROWSER.tabTo("Incidents as CSV");
    BROWSER.press(Keys.ENTER);
    assertThat(BROWSER.downloaded("incidents-" + from + "-" + to + ".csv"))
        .contains("\r\nbank,", ",live_traffic,", "\r\nwallet,");
    BROWSER.tabTo("Channels as CSV");
    BROWSER.press(Keys.ENTER);
    assertThat(BROWSER.downloaded("channels-" + from + "-" + to + ".csv"))
        .contains("\r\ncards," + from + ",CNY,", ",0.13,UTC,false", ",JPY,1,1,");
    BROWSER.tabTo("cards, by day");
    BROWSER.press(Keys.ENTER);
    BROWSER.awaitText("[data-key='days cards'] [data-key='" + from + "']", "0.13 CNY");
    BROWSER.tabTo("How this is counted");
    BROWSER.press(Keys.ENTER);
    BROWSER.awaitText("#report-method", "on the day it began");
    BROWSER.screenshot("report-folds");

    BROWSER.tabTo("Last month");
    BROWSER.press(Keys.ENTER);

    LocalDate lastMonth = LocalDate.now(UTC).withDayOfMonth(1).minusDays(1);
    BROWSER.awaitText("#report-period [aria-current]", "Last month");
    assertThat(BROWSER.address())
        .endsWith("from=" + lastMonth.withDayOfMonth(1) + "&to=" + lastMonth);
  }

  @Test
  void itIsCountedOnceAndAgainOnlyWhenAskedFor() {
    BROWSER.signIn("read-token");
    BROWSER.awaitText(CARDS, "JPY");
    eventually(
        () -> assertThat((Long) BROWSER.evaluate(REQUESTS.formatted("status"))).isGreaterThan(3));
    assertThat(BROWSER.evaluate(REQUESTS.formatted("report"))).isEqualTo(1L);

    BROWSER.click("#report-period button");

    eventually(() -> assertThat(BROWSER.evaluate(REQUESTS.formatted("report"))).isEqualTo(2L));
  }

  @Test
  void aPeriodThatIsTooLongOrNoPeriodIsRefusedAsText() {
    BROWSER.signIn("read-token");

    BROWSER.open(STACK.admin("/#/report?from=2020-01-01&to=2020-12-31"));
    BROWSER.awaitText("#report-period", "at most 92 days");
    BROWSER.open(STACK.admin("/#/report?from=" + MARKUP));
    BROWSER.awaitText("#report-period", "a day such as", MARKUP);
    BROWSER.open(STACK.admin("/#/report?to=2020-01-01"));
    BROWSER.awaitText("#report-incidents", "No incident was recorded");
  }

  @Test
  void aPhoneInShanghaiShowsItInChinese() {
    BROWSER.usePhone();
    BROWSER.useLanguage("zh-CN");
    BROWSER.useZone("Asia/Shanghai");
    BROWSER.reload();
    BROWSER.signIn("read-token");

    BROWSER.awaitText(BANK, "尚未结束", "UTC+8", "已被网关摘除", "笔在其他渠道支付成功");
    BROWSER.awaitText("#report-period", "按 Asia/Shanghai 时区分日");
    BROWSER.screenshot("report-phone-zh");
    BROWSER.assertFitsTheScreen();
  }

  @Test
  void aPhoneFitsEveryFold() {
    BROWSER.usePhone();
    BROWSER.signIn("read-token");
    BROWSER.awaitText(CARDS, "JPY");

    BROWSER.evaluate("document.querySelectorAll('details').forEach((it) => (it.open = true))");

    BROWSER.assertFitsTheScreen();
    BROWSER.evaluate("document.getElementById('report-channels').scrollIntoView()");
    BROWSER.screenshot("report-phone");
  }
}
