package dev.switchback.system.console;

import static dev.switchback.system.harness.ShiftedPayments.routeId;
import static org.assertj.core.api.Assertions.assertThat;

import dev.switchback.system.harness.ShiftedPayments;
import dev.switchback.system.harness.Stack;
import java.time.Instant;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.Keys;

/** The Report page of a merchant whose routes prefer approval. */
@Tag("slow")
class ReportGainPageTest {
  private static final String MARKUP = "<b>id</b>";
  private static final String GAINS = "#report-gains";
  private static final String CARDS = GAINS + " [data-key=cards]";

  @AutoClose
  private static final Stack STACK =
      Stack.create(
              """
              admin: {tokens: {viewer: {token: read-token, scope: read}}}
              channels: {bank: {}, wechat: {}}
              payments: {order_field: order}
              routes:
                - {name: cards, match: {path: /cards}, action: pay, prefer: approval}
                - {name: even, match: {path: /even}, action: pay, prefer: approval}
                - {name: wallet, match: {path: /wallet}, action: pay, prefer: approval}
              """)
          .startDaemon();

  @AutoClose private static final Browser BROWSER = new Browser();

  @BeforeAll
  static void shiftSomePayments() {
    Instant noon = Instant.parse("2026-01-10T12:00:00Z");
    new ShiftedPayments(STACK, routeId(STACK, "cards"), noon).addAGainOf480();
    new ShiftedPayments(STACK, routeId(STACK, "even"), noon)
        .add(882, "SUCCEEDED", 510)
        .add(98, "FAILED", 510)
        .add(19, "SUCCEEDED", 25_000)
        .add(1, "FAILED", 25_000);
    new ShiftedPayments(STACK, MARKUP, noon).add(3, "FAILED", 25_000);
  }

  @BeforeEach
  void openSignedOut() {
    BROWSER.openSignedOut(STACK.admin("/#/report?to=2026-01-10"));
  }

  @AfterEach
  void checkTheBrowsersLog() {
    assertThat(BROWSER.complaints()).isEmpty();
  }

  @Test
  void aGainIsCalledAnEstimateAndEachDoubtIsNamed() {
    BROWSER.signIn("read-token");

    BROWSER.awaitText(CARDS, "10,000", "8,980", "+480\n+4.8 points", "+207 to +753");
    BROWSER.awaitText(GAINS + " [data-key=even]", "-24\n-2.4 points");
    BROWSER.awaitText(
        GAINS,
        "The gain is an estimate",
        "even: The range includes 0",
        MARKUP + ": The id of a route that was removed",
        "for an estimate: 3.",
        "wallet: Approval shifted no guarded payment");
    BROWSER.tabTo("How this is counted");
    BROWSER.press(Keys.ENTER);
    BROWSER.awaitText("#report-method", "An estimate, not a count");
    BROWSER.screenshot("report-gain");
  }

  @Test
  void aPhoneShowsItInChinese() {
    BROWSER.usePhone();
    BROWSER.useLanguage("zh-CN");
    BROWSER.reload();
    BROWSER.signIn("read-token");

    BROWSER.awaitText(CARDS, "+4.8 个百分点", "+207 至 +753");
    BROWSER.awaitText(GAINS, "这是估算值", "区间包含 0", "不足以估算", "无需估算");
    BROWSER.assertFitsTheScreen();
    BROWSER.evaluate("document.getElementById('report-gains').scrollIntoView()");
    BROWSER.screenshot("report-gain-phone-zh");
  }
}
