package dev.switchback.system.console;

import static dev.switchback.system.console.SupportDesk.HOSTILE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.switchback.system.harness.Reply;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.Keys;

/** Resolving and cancelling from an order's page. */
@Tag("slow")
class OrderActionsTest {
  private static final String DIALOG = "dialog[open]";

  @AutoClose private static final SupportDesk DESK = new SupportDesk();
  private static final Browser BROWSER = DESK.browser;

  @AfterEach
  void checkTheBrowsersLog() {
    assertThat(BROWSER.complaints()).isEmpty();
  }

  @Test
  void otherTokensAreToldTheScopeAndOfferedNothing() {
    DESK.pay("T1", "UNKNOWN");

    for (String token : List.of("read-token", "operate-token")) {
      DESK.openOrder("T1", token);

      BROWSER.awaitText(".payment", "takes a token with the scope money");
      assertThat(BROWSER.evaluate("page.querySelectorAll('button').length")).isEqualTo(0L);
    }
  }

  @Test
  void theKeyboardAloneResolvesAndNoStateIsChosenBeforehand() {
    DESK.pay("K1", "UNKNOWN");
    DESK.openOrder("K1", "money-token");
    BROWSER.awaitText(".payment", "Resolve the payment");
    BROWSER.tabTo("Resolve the payment");
    BROWSER.press(Keys.ENTER);
    BROWSER.awaitText(DIALOG, "K1", "125.00 CNY", "charged a second time");
    BROWSER.screenshot("order-resolve");

    BROWSER.tabTo("Reason");
    BROWSER.press(HOSTILE, Keys.ENTER);

    assertThat(BROWSER.focused()).startsWith("SUCCEEDED");
    assertThat(status("K1")).isEqualTo("UNKNOWN");

    BROWSER.press(Keys.ARROW_DOWN);
    BROWSER.tabTo("Resolve");
    BROWSER.press(Keys.ENTER);

    BROWSER.awaitText("#result:focus", "The payment is now FAILED");
    BROWSER.awaitText("#advice", "Not paid");
    BROWSER.awaitText(".timeline", "by hand · lin", "Reason: " + HOSTILE);
    assertThat(status("K1")).isEqualTo("FAILED");

    DESK.reportPaid("key-K1", 12500);

    BROWSER.awaitText("#advice", "Conflict");
    assertThat(DESK.text("#page")).doesNotContain("is now FAILED");
  }

  @Test
  void aChargeThatComesWhileTheDialogIsOpenIsNotResolvedAway() {
    DESK.pay("V1", "UNKNOWN");
    DESK.openOrder("V1", "money-token");
    choose("Resolve the payment", "FAILED", "not at the provider");

    DESK.reportPaid("key-V1", 12000);
    BROWSER.awaitText("#advice", "Conflict");
    BROWSER.press(Keys.ENTER);

    BROWSER.awaitText(DIALOG, "Refused");
    assertThat(BROWSER.find(DIALOG + " [name=reason]").getDomProperty("value"))
        .isEqualTo("not at the provider");
    assertThat(DESK.stack.payment("V1").at("/conflict/open").asBoolean()).isTrue();
  }

  @Test
  void aConflictClosedAsRefundedIsNotToldAsNeverCharged() {
    DESK.pay("C1", "FAILED");
    DESK.reportPaid("key-C1", 12500);
    DESK.openOrder("C1", "money-token");
    choose("Close the conflict", "CANCELLED", "refunded at the provider");
    BROWSER.awaitText(DIALOG, "This sends no money back");

    BROWSER.press(Keys.ENTER);

    BROWSER.awaitText("#result", "The payment is now FAILED");
    BROWSER.awaitText("#advice", "Not paid", "recorded as given back");
    assertThat(DESK.text("#tell")).doesNotContain("did not go through");
  }

  @Test
  void aRefundIsResolvedOnAPhoneInChinese() {
    DESK.pay("R1", "SUCCEEDED");
    DESK.refund("R1", "back-1", 12500, "UNKNOWN");
    DESK.openOrder("R1", "money-token");
    DESK.useChineseOnAPhone();
    choose("人工处理退款", "SUCCEEDED", "商户平台显示已退款");
    BROWSER.awaitText(DIALOG, "可能被重复退款");
    BROWSER.assertFitsTheScreen();
    BROWSER.screenshot("order-resolve-phone");

    BROWSER.press(Keys.ENTER);

    BROWSER.awaitText("#result", "这笔退款现在的状态是“成功”");
    BROWSER.awaitText("#advice h2", "已退款");
  }

  @Test
  void cancellingSaysWhatTheChannelDid() {
    DESK.pay("P1", "PENDING");
    DESK.openOrder("P1", "money-token");
    BROWSER.awaitText("#advice", "Waiting for the payment", "cancelled first");

    cancel();
    BROWSER.awaitText("#result", "Not cancelled", "still PENDING");

    DESK.serve("/cancel/shop/key-P1", Reply.says("CANCELLED"));
    cancel();
    BROWSER.awaitText("#result", "The payment is now CANCELLED");
    BROWSER.awaitText(".timeline", "Asked to cancel. Reason: wants another wallet");
  }

  @Test
  void cancellingWhatWasPaidMeanwhileSaysSo() {
    DESK.pay("P2", "PENDING");
    DESK.serve("/cancel/shop/key-P2", Reply.says("SUCCEEDED"));
    DESK.openOrder("P2", "money-token");

    cancel();

    BROWSER.awaitText("#result", "the customer had paid", "now SUCCEEDED");
  }

  private static void cancel() {
    BROWSER.click("[data-key='Cancel the payment']");
    BROWSER.press("wants another wallet", Keys.ENTER);
  }

  private static void choose(String action, String status, String reason) {
    BROWSER.click("[data-key='" + action + "']");
    BROWSER.click(DIALOG + " [value=" + status + "]");
    BROWSER.press(Keys.TAB, reason);
  }

  private static String status(String order) {
    return DESK.stack.payment(order).path("status").asText();
  }
}
