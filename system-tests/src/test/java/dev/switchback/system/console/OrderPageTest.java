package dev.switchback.system.console;

import static dev.switchback.system.console.SupportDesk.HOSTILE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.switchback.system.harness.Http;
import dev.switchback.system.harness.Reply;
import java.util.List;
import org.jdbi.v3.core.Jdbi;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.Keys;

/** What an order's page lets support tell a customer. */
@Tag("slow")
class OrderPageTest {
  @AutoClose private static final SupportDesk DESK = new SupportDesk();
  private static final Browser BROWSER = DESK.browser;

  @AfterEach
  void checkTheBrowsersLog() {
    assertThat(BROWSER.complaints()).isEmpty();
  }

  @Test
  void anAddressWithAnyOrderSurvivesSigningInAndReloading() {
    DESK.pay("wechat", HOSTILE, "k".repeat(255), "SUCCEEDED");
    DESK.open("payments", "read-token");
    BROWSER.press(HOSTILE, Keys.ENTER);
    BROWSER.awaitText("#payments", "Found 1");
    BROWSER.click("#payments tbody a");
    BROWSER.awaitText("#advice", "Paid");

    BROWSER.openSignedOut(BROWSER.address());
    BROWSER.signIn("read-token");
    BROWSER.usePhone();
    BROWSER.reload();

    BROWSER.awaitText("#tell", "We have received your payment of 125.00 CNY");
    BROWSER.awaitText("#order-title", HOSTILE);
    BROWSER.assertFitsTheScreen();
  }

  @Test
  void theCustomerHearsNoAmountWhoseCurrencyIsNotKnown() {
    String body = "{\"order\":\"Y1\",\"amount\":500}";
    Http.post(DESK.stack.gateway("/wechat"), body, "X-Shop", "shop", "X-Answer", "SUCCEEDED");

    DESK.openOrder("Y1", "read-token");

    BROWSER.awaitText("#tell", "We have received your payment.");
  }

  @Test
  void identitiesThatShareAnOrderNumberAreKeptApart() {
    DESK.payAs("north", "wechat", "N1", "north-key", "SUCCEEDED");
    DESK.payAs("south", "wechat", "N1", "south-key", "FAILED");
    DESK.open("order?order=N1", "read-token");
    BROWSER.awaitText("#namesakes", "north", "south");

    BROWSER.tabTo("south");
    BROWSER.press(Keys.ENTER);

    BROWSER.awaitText("#advice", "Not paid", "You can pay again");
    BROWSER.awaitText("#namesakes", "north");
    assertThat(DESK.text("#page")).contains("south-key").doesNotContain("north-key");
  }

  @Test
  void anOrderThatIsNotRecordedIsNotCalledUnpaid() {
    for (String address : List.of("order?order=nothing", "order?attempt=nothing")) {
      DESK.open(address, "read-token");

      BROWSER.awaitText(
          "#page", "Nothing is recorded", "does not show that the customer never paid");
    }
  }

  @Test
  void anUnknownOrderSaysThatItsChannelIsDownAndThenThatItIsPaid() {
    DESK.pay("bank", "D2", "key-D2", "FAILED");
    DESK.pay("bank", "D1", "key-D1", "UNKNOWN");
    DESK.openOrder("D1", "read-token");
    BROWSER.awaitText("#tell", "cannot yet tell", "do not pay again", "no second charge");
    assertThat(DESK.text("#advice")).doesNotContain("is down");

    DESK.serve("/health", Reply.status(500));

    BROWSER.awaitText(
        "#todo", "Never say that it failed", "bank is down", "keeps asking", "next at");
    BROWSER.screenshot("order-unknown");
    DESK.useChineseOnAPhone();
    BROWSER.awaitText("#advice", "请不要重复支付", "渠道 bank 目前故障");
    BROWSER.awaitText(".timeline", "在 bank 发起", "变为“结果未知”", "支付服务返回 200");
    BROWSER.assertFitsTheScreen();
    BROWSER.screenshot("order-phone");

    DESK.reportPaid("bank", "key-D1", 12500);

    BROWSER.awaitText("#tell", "我们已收到您支付的 125.00 CNY");
    DESK.openOrder("D2", "read-token");
    BROWSER.awaitText("#advice", "You can pay again", "may not work just now", "out of rotation");
  }

  @Test
  void eachKindOfConflictIsToldApartAndAmountsReadAsMoney() {
    DESK.pay("C1", "FAILED");
    DESK.reportPaid("key-C1", 12500);
    DESK.openOrder("C1", "read-token");
    BROWSER.awaitText(
        "#advice", "the customer paid, although we said it failed", "you were charged");
    BROWSER.awaitText(".payment", "tx-key-C1", "The channel says that it was paid");

    DESK.pay("C2", "FAILED");
    DESK.pay("alipay", "C2", "again-C2", "SUCCEEDED");
    DESK.reportPaid("key-C2", 12500);
    DESK.openOrder("C2", "money-token");
    BROWSER.awaitText("#advice", "paid twice");
    BROWSER.screenshot("order-paid-twice");

    DESK.pay("C3", "PENDING");
    DESK.reportPaid("key-C3", 12000);
    DESK.openOrder("C3", "read-token");
    BROWSER.awaitText("#advice", "another amount was paid");
    BROWSER.awaitText(".timeline", "The channel reports 120.00 CNY; we expected 125.00 CNY");
  }

  @Test
  void refundsAreToldByTheirStateAndAddUp() {
    DESK.pay("R1", "SUCCEEDED");
    DESK.refund("R1", "back-1", 2500, "FAILED");
    DESK.openOrder("R1", "read-token");
    BROWSER.awaitText(
        "#advice", "Refund back-1 (25.00 CNY) did not go through", "new refund number");

    DESK.refund("R1", "back-2", 2500, "SUCCEEDED");
    DESK.refund("R1", "back-3", 1000, "UNKNOWN");

    BROWSER.awaitText(
        "#tell", "back-2 (25.00 CNY) has been made", "back-3 (10.00 CNY) has been requested");
    BROWSER.awaitText("#todo", "Do not make the refund again", "nobody to ask");
    assertThat(DESK.text("#advice")).doesNotContain("back-1", "keeps asking");
    BROWSER.awaitText(
        ".payment .amounts",
        "Paid\n125.00",
        "Refunded\n25.00",
        "Reserved\n10.00",
        "Left to refund\n90.00");
    BROWSER.screenshot("order-refunds");
  }

  @Test
  void aStuckRefundIsSentOnAndCannotBeCalledFailed() {
    DESK.pay("R2", "SUCCEEDED");
    DESK.refund("R2", "stuck", 12500, "PENDING");
    String attempt = DESK.refund("stuck").path("attempt").asText();
    Jdbi.create(DESK.stack.config().database().url())
        .useHandle(sql -> sql.execute("UPDATE payments SET stuck = 1 WHERE attempt = ?", attempt));

    DESK.open("order?attempt=" + attempt, "money-token");

    BROWSER.awaitText("#advice", "could not be paid into your account", "Send it on");
    BROWSER.click(".refund button");
    assertThat(DESK.text("dialog[open] .choices")).contains("SUCCEEDED").doesNotContain("FAILED");
  }

  @Test
  void aRefundOfAnOrderNeverSeenSaysNothingOfItsPayment() {
    DESK.refund("old", "back-old", 500, "PENDING");

    DESK.openOrder("old", "read-token");

    BROWSER.awaitText("#advice", "Only refunds are recorded", "back-old has been accepted");
  }

  @Test
  void aCustomerWhoseQrCodeWasLostIsNotSentToIt() {
    DESK.pay("Q1", "UNKNOWN");
    DESK.serve("/status/shop/key-Q1", Reply.says("PENDING"));

    DESK.openOrder("Q1", "read-token");

    BROWSER.awaitText("#advice", "must be closed before you can start", "no page or QR code");
  }

  @Test
  void nobodyIsToldToRefundAgainWhileTheJournalIsBehind() {
    DESK.pay("J2", "SUCCEEDED");
    DESK.refund("J2", "first-J2", 2500, "FAILED");
    DESK.openOrder("J2", "read-token");
    BROWSER.awaitText("#todo", "make a new one");

    DESK.whileTheJournalIsLocked(
        () -> {
          DESK.refund("J2", "second-J2", 2500, "SUCCEEDED");

          BROWSER.awaitText("#todo", "Make no new refund");
          assertThat(DESK.text("#advice")).doesNotContain("make a new one", "did not go through");
        });

    BROWSER.awaitText("#tell", "second-J2 (25.00 CNY) has been made");
  }

  @Test
  void nobodyIsToldToPayAgainWhileTheJournalIsBehind() {
    DESK.pay("J1", "FAILED");
    DESK.openOrder("J1", "read-token");
    BROWSER.awaitText("#tell", "You can pay again");

    DESK.whileTheJournalIsLocked(
        () -> {
          DESK.pay("wechat", "J1", "again-J1", "SUCCEEDED");

          BROWSER.awaitText("#behind", "The journal is behind");
          assertThat(DESK.text("#tell")).contains("cannot confirm").doesNotContain("can pay again");
        });

    BROWSER.awaitText("#tell", "We have received your payment");
  }
}
