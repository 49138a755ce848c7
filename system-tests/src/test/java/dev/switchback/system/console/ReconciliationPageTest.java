package dev.switchback.system.console;

import static dev.switchback.system.harness.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.switchback.system.harness.Http;
import dev.switchback.system.harness.Reply;
import dev.switchback.system.harness.Stack;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.Keys;

/** Closing a day in the console. Each test has days of its own. */
@Tag("slow")
class ReconciliationPageTest {
  private static final String MARKUP = "<img/src=x><b>银行</b>&#?";

  @AutoClose
  private static final Stack STACK =
      Stack.create(
              """
              admin:
                tokens:
                  viewer: {token: read-token, scope: read}
                  meilin: {token: money-token, scope: money}
              payments: {order_field: order, amount_field: amount, currency_field: currency}
              routes:
                - {match: {path: /pay}, channels: [bank]}
              channels:
                bank: {statement: {format: csv, currency: CNY, columns: {fee: fee}}}
                yen: {statement: {format: csv, currency: JPY, folder: bills}}
                dinar: {statement: {format: csv, currency: KWD}}
              """)
          .start();

  @AutoClose private static final Browser BROWSER = new Browser();

  @AfterEach
  void checkTheBrowsersLog() {
    assertThat(BROWSER.complaints()).isEmpty();
  }

  private static void open(String address, String token) {
    BROWSER.openSignedOut(STACK.admin("/#/" + address));
    BROWSER.signIn(token);
  }

  private static String strangers(String prefix, int count) {
    return IntStream.range(100, 100 + count)
        .mapToObj(number -> prefix + number + ",125.00,0.75\n")
        .collect(Collectors.joining("", "order,amount,fee\n", ""));
  }

  private static void run(String channel, String day, String file) {
    var answer =
        STACK.api("POST", "/v1/reconciliations/" + channel + "/" + day + "/statement", file);
    assertThat(answer.status()).as(answer.text()).isEqualTo(200);
  }

  private static void upload(String text) throws IOException {
    Path file = Files.writeString(Files.createTempFile(STACK.dir(), "bill", ".csv"), text);
    BROWSER.find("dialog [type=file]").sendKeys(file.toString());
    BROWSER.click("dialog[open] .primary");
  }

  private static void pressButton(String name) {
    BROWSER.tabTo(name);
    BROWSER.press(Keys.ENTER);
  }

  @Test
  void aDayIsUploadedPagedDownloadedAndAcceptedByKeyboard() throws IOException {
    open("run?channel=bank&date=2026-01-10", "money-token");
    BROWSER.awaitText("#run", "This day has not been run", "Upload a statement");

    pressButton("Upload a statement");
    upload("");
    BROWSER.awaitText("dialog[open]", "the uploaded file: it is empty");
    BROWSER.screenshot("run-upload");
    upload(strangers("A", 70));

    BROWSER.awaitText("#totals", "8,750.00 CNY", "70 rows", "0 matched", "52.50 CNY");
    BROWSER.awaitText("#kinds", "Not in our records", "70", "8,750.00 CNY");
    BROWSER.awaitText("#differences", "1–50 of 70", "A100", "125.00 CNY", "no such order");
    pressButton("Download all as CSV");
    assertThat(BROWSER.downloaded("differences-bank-2026-01-10.csv"))
        .hasLineCount(71)
        .contains(",125.00,");
    pressButton("Next");
    BROWSER.awaitText("#differences", "51–70 of 70", "A169");
    assertThat(BROWSER.focused()).isEqualTo("Next");
    pressButton("Accept differences");
    BROWSER.press("paid at the counter", Keys.ENTER);
    BROWSER.awaitText("#run", "70 differences, accepted", "Accepted by meilin at", "the counter");

    BROWSER.reload();
    BROWSER.awaitText("#differences", "51–70 of 70");
    assertThat(BROWSER.find("#run").getText()).doesNotContain("Accept differences");
  }

  @Test
  void anUploadWaitsUntilItsChannelIsChosen() throws IOException {
    open("reconciliation", "money-token");
    BROWSER.click("#upload");

    upload("");

    assertThat(BROWSER.evaluate("document.querySelector('dialog[open] select:invalid').name"))
        .isEqualTo("channel");
  }

  @Test
  void aDifferenceLeadsToItsPaymentAndAnIncompleteRunSaysSo() {
    STACK.backend().answer(request -> Reply.status(200).header("X-Payment-Status", "SUCCEEDED"));
    for (String order : new String[] {"B1", "B2"}) {
      String body = "{\"order\":\"%s\",\"amount\":12500,\"currency\":\"CNY\"}".formatted(order);
      Http.post(STACK.gateway("/pay"), body, "Idempotency-Key", order);
      STACK.awaitPayment(order, "SUCCEEDED");
    }
    String today = LocalDate.now(ZoneId.of("Asia/Shanghai")).toString();
    run("bank", today, "order,amount,fee\nB1,120.00,0.72\nB2,125.00,0.75\nB3,9.90,0\n,5.00,0\n");

    open("run?channel=bank&date=" + today, "read-token");

    BROWSER.awaitText("#run", "3 differences", "Incomplete: the day is not over");
    BROWSER.awaitText("#totals", "1 matched, for 125.00 CNY", "1.47 CNY");
    BROWSER.awaitText("#differences", "120.00 CNY", "125.00 CNY", "Odd row", "line 5", "5.00 CNY");
    BROWSER.screenshot("run");
    assertThat(BROWSER.find("#run").getText()).doesNotContain("Accept", "Upload");
    assertThat(BROWSER.find("#differences [href^='#/payments']").getDomAttribute("href"))
        .isEqualTo("#/payments?q=B3");
    BROWSER.find("#differences select").sendKeys("Amount");
    BROWSER.awaitText("#differences", "1–1 of 1");
    pressButton("B1");
    String attempt = STACK.payment("B1").get("attempt").asText();
    eventually(() -> assertThat(BROWSER.address()).endsWith("#/order?attempt=" + attempt));
  }

  @Test
  void aRunThatIsReplacedStaysOnShowAndCannotBeAccepted() {
    run("bank", "2026-02-10", strangers("C", 1));
    open("run?channel=bank&date=2026-02-10", "money-token");
    BROWSER.click("#accept");

    run("bank", "2026-02-10", strangers("C", 2));
    BROWSER.press("one stranger", Keys.ENTER);

    BROWSER.awaitText("dialog[open]", "a later run of this day has replaced this one");
    BROWSER.press(Keys.ESCAPE);
    BROWSER.awaitText("#run", "1 difference", "This day has been run again");
    pressButton("Show the new run");
    BROWSER.awaitText("#run", "2 differences", "Accept differences");
  }

  @Test
  void theListHasEachCurrencysDecimalsAndIsFilteredAndPaged() throws IOException {
    Path folder = Files.createDirectories(STACK.dir().resolve("bills"));
    Files.writeString(folder.resolve("2025-03-01.csv"), "order,amount\nY1,12500\n");
    run("dinar", "2025-01-01", "order,amount\nK1,12.5\n");
    for (int days = 1; days <= 50; days++) {
      run("dinar", LocalDate.of(2025, 1, 1).plusDays(days).toString(), "order,amount\n");
    }
    open("run?channel=yen&date=2025-03-01", "money-token");
    BROWSER.click("#fetch");
    BROWSER.click("dialog[open] .primary");
    BROWSER.awaitText("#differences", "12,500 JPY");

    BROWSER.open(STACK.admin("/#/reconciliation?to=2025-12-31"));

    BROWSER.awaitText("#reconciliation", "12,500 JPY", "12.500 KWD", "1–50 of 52");
    BROWSER.screenshot("runs");
    BROWSER.click(".pager button:last-child");
    BROWSER.awaitText("#reconciliation", "51–52 of 52", "2025-01-02");
    BROWSER.find("[name=result]").sendKeys("Open");
    pressButton("Filter");
    BROWSER.awaitText("#reconciliation", "1–2 of 2");
    pressButton("2025-01-01 dinar");
    BROWSER.awaitText("#totals", "12.500 KWD");
  }

  @Test
  void onAPhoneInChineseAStatementsTextStaysText() {
    String day = LocalDate.now(ZoneOffset.UTC).plusDays(3).toString();
    run("bank", day, strangers("D".repeat(29), 60) + MARKUP + ",1234567.89,0\n");
    open("run?channel=bank&date=" + day, "money-token");
    BROWSER.usePhone();
    BROWSER.awaitText("#differences", MARKUP);
    BROWSER.assertFitsTheScreen();
    BROWSER.useLanguage("zh-CN");
    BROWSER.reload();

    BROWSER.awaitText("#run", "61 条差异", "不完整：当天尚未结束");
    BROWSER.awaitText("#differences", MARKUP, "第 1–50 条，共 61 条", "渠道收了这笔款");
    BROWSER.screenshot("run-phone");
    BROWSER.assertFitsTheScreen();
    BROWSER.evaluate("differences.scrollIntoView()");
    BROWSER.screenshot("run-phone-differences");
    BROWSER.click("#upload");
    BROWSER.screenshot("run-phone-upload");
    BROWSER.assertFitsTheScreen();
    BROWSER.press(Keys.ESCAPE);
    BROWSER.click("#accept");
    BROWSER.press(MARKUP, Keys.ENTER);
    BROWSER.awaitText("#run", "确认：" + MARKUP);
    BROWSER.click("#run a");
    BROWSER.awaitText("#reconciliation", "61 条差异，已确认");
    BROWSER.screenshot("runs-phone");
    BROWSER.assertFitsTheScreen();
  }
}
