package dev.switchback.system.console;

import static dev.switchback.system.console.SupportDesk.HOSTILE;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.Keys;

/** Finding payments in the console. */
@Tag("slow")
class PaymentsPageTest {
  @AutoClose private static final SupportDesk DESK = new SupportDesk();
  private static final Browser BROWSER = DESK.browser;

  @AfterEach
  void checkTheBrowsersLog() {
    assertThat(BROWSER.complaints()).isEmpty();
  }

  /** Only these are on the channel bank. */
  @BeforeAll
  static void payMoreThanTwoPages() {
    IntStream.rangeClosed(1, 60).forEach(n -> DESK.pay("bank", "B" + n, "key-B" + n, "SUCCEEDED"));
  }

  @Test
  void theKeyboardAloneFindsAnOrderByEachOfItsNames() {
    DESK.pay("A1", "PENDING");
    DESK.reportPaid("key-A1", 12500);
    DESK.refund("A1", "back-A1", 2500, "SUCCEEDED");

    for (String name : List.of("A1", " key-A1 ", "tx-key-A1", "back-A1")) {
      DESK.open("payments", "read-token");
      BROWSER.press(name, Keys.ENTER);

      BROWSER.awaitText("#payments", "Found", "A1", "SUCCEEDED", "125.00 CNY");
      assertThat(orders("#payments")).containsOnly("A1");
    }
    BROWSER.tabTo("A1");
    BROWSER.press(Keys.ENTER);

    BROWSER.awaitText("#advice", "partly refunded");
  }

  @Test
  void whatNeedsAPersonComesFirstWithItsTotal() {
    DESK.pay("C1", "FAILED");
    DESK.reportPaid("key-C1", 12500);
    DESK.pay("C2", "SUCCEEDED");
    DESK.refund("C2", "back-pending", 100, "PENDING");
    DESK.refund("C2", "back-unknown", 100, "UNKNOWN");
    DESK.refund("C2", "back-late", 100, "FAILED");
    DESK.reportRefunded("back-late");
    IntStream.rangeClosed(1, 7).forEach(n -> DESK.pay("U" + n, "UNKNOWN"));
    String unknown =
        DESK.stack.api("GET", "/v1/payments?state=UNKNOWN", null).json().path("total").asText();

    DESK.open("payments", "read-token");

    BROWSER.awaitText(
        "#conflicts", "Open conflicts 2", "C1", "conflict: late success", "back-late");
    BROWSER.awaitText("#unknown", "Unknown payments " + unknown, "U7", "5 are shown");
    BROWSER.awaitText("#open-refunds", "Open refunds 2", "back-pending", "back-unknown");
    BROWSER.screenshot("payments");

    BROWSER.tabTo("See all " + unknown);
    BROWSER.press(Keys.ENTER);

    BROWSER.awaitText("#payments", "Found " + unknown, "U1", "U7");
  }

  @Test
  void aRowThatSettlesStaysInPlaceAndANewOneIsOnlyOffered() {
    DESK.pay("S1", "UNKNOWN");
    DESK.pay("S2", "UNKNOWN");
    DESK.open("payments?state=UNKNOWN", "read-token");
    BROWSER.awaitText("#payments tbody tr", "S2", "UNKNOWN");
    List<String> before = orders("#payments");
    var place = BROWSER.find("#payments tbody tr").getRect();

    DESK.reportPaid("key-S2", 12500);
    DESK.pay("S3", "UNKNOWN");

    BROWSER.awaitText("#payments tbody tr", "S2", "SUCCEEDED");
    BROWSER.awaitText("#payments .offer", "Show 1 new");
    assertThat(orders("#payments")).isEqualTo(before);
    assertThat(BROWSER.find("#payments tbody tr").getRect()).isEqualTo(place);

    BROWSER.click("#payments .offer");

    assertThat(orders("#payments")).startsWith("S3", "S1");
  }

  @Test
  void pagesGoBothWaysAndTheExportHasThemAll() {
    DESK.open("payments", "read-token");
    BROWSER.awaitText("[name=channel]", "bank");
    BROWSER.tabTo("Channel");
    BROWSER.press("bank");
    BROWSER.click("#payment-search .row button");
    BROWSER.awaitText("#payments", "Found 60", "Page 1");
    List<String> first = orders("#payments");

    List<String> second = turn("next", 2);
    List<String> third = turn("next", 3);

    assertThat(List.of(first, second, third).stream().flatMap(List::stream))
        .hasSize(60)
        .doesNotHaveDuplicates();
    assertThat(DESK.text("#payments .pager")).doesNotContain("Older");
    BROWSER.reload();
    BROWSER.awaitText("#payments", "Found 60", "Page 3");
    assertThat(turn("prev", 2)).isEqualTo(second);

    BROWSER.click("#export");

    assertThat(BROWSER.downloaded("payments.csv").lines().skip(1))
        .hasSize(60)
        .allMatch(line -> line.contains("bank") && line.contains("125.00"));
  }

  private static List<String> turn(String way, int page) {
    BROWSER.find("#payments [rel=" + way + "]").sendKeys(Keys.ENTER);
    BROWSER.awaitText("#payments", "Page " + page);
    return orders("#payments");
  }

  @Test
  void daysFilterAndABadRangeIsNamed() {
    LocalDate today = LocalDate.now(ZoneOffset.UTC);

    DESK.open("payments?channel=bank&from=" + today.minusDays(1), "read-token");
    BROWSER.awaitText("#payments", "Found 60");

    DESK.open("payments?channel=bank&to=" + today.minusDays(2), "read-token");
    BROWSER.awaitText("#payments", "Found 0");

    DESK.open("payments?from=2026-02-02&to=2026-02-01", "read-token");
    BROWSER.awaitText("#payments", "is after");
  }

  @Test
  void findingNothingNeverReadsAsNotPaid() {
    DESK.open("payments?q=L1", "read-token");
    BROWSER.awaitText(
        "#payments",
        "Nothing is recorded",
        "does not show that the customer never paid",
        "pay route");

    DESK.whileTheJournalIsLocked(
        () -> {
          DESK.pay("L1", "SUCCEEDED");

          BROWSER.awaitText("#behind", "The journal is behind");
          BROWSER.awaitText("#payments", "Look again before you answer");
          BROWSER.screenshot("payments-behind");
        });

    BROWSER.awaitText("#payments tbody", "L1", "SUCCEEDED");
  }

  @Test
  void anExportFromAJournalThatIsBehindSaysSo() {
    DESK.pay("E1", "SUCCEEDED");
    DESK.open("payments?q=E1", "read-token");
    BROWSER.awaitText("#payments tbody", "E1");

    DESK.whileTheJournalIsLocked(
        () -> {
          DESK.pay("E2", "SUCCEEDED");
          BROWSER.click("#export");

          BROWSER.awaitText(".saving", "may lack the latest changes");
          assertThat(BROWSER.downloaded("payments.csv")).contains("E1");
        });
  }

  @Test
  void hostileAndLongNamesStayTextAndFitAPhoneInChinese() {
    DESK.pay("wechat", HOSTILE, "k".repeat(255), "UNKNOWN");
    DESK.open("payments", "read-token");
    BROWSER.usePhone();
    BROWSER.awaitText("#unknown", HOSTILE);
    BROWSER.assertFitsTheScreen();

    DESK.useChineseOnAPhone();

    BROWSER.awaitText("#unknown", "结果未知的支付", HOSTILE, "UTC+8");
    BROWSER.assertFitsTheScreen();
    BROWSER.screenshot("payments-phone");
    BROWSER.click("#unknown tbody a");
    BROWSER.awaitText("#order-title", HOSTILE);
  }

  private static List<String> orders(String list) {
    String links = "[...document.querySelectorAll('%s tbody a')].map((it) => it.textContent)";
    return ((List<?>) BROWSER.evaluate(links.formatted(list)))
        .stream().map(String::valueOf).toList();
  }
}
