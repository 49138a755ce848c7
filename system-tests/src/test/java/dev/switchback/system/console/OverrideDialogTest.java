package dev.switchback.system.console;

import static dev.switchback.system.harness.Eventually.eventually;
import static dev.switchback.system.routing.Routed.channel;
import static dev.switchback.system.routing.Routed.channels;
import static dev.switchback.system.routing.Routed.run;
import static dev.switchback.system.routing.Routed.state;
import static org.assertj.core.api.Assertions.assertThat;

import dev.switchback.process.Programs;
import dev.switchback.system.harness.Reply;
import dev.switchback.system.harness.Stack;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.Keys;

/** Degrading and restoring in a real browser. */
@Tag("slow")
class OverrideDialogTest {
  private static final String MARKUP = "<img/src=x><b>银行</b>";
  private static final String WECHAT = "[data-key=wechat]";

  @AutoClose
  private static final Stack STACK =
      Stack.create(
              """
              admin:
                tokens:
                  viewer: {token: read-token, scope: read}
                  oncall: {token: operate-token, scope: operate}
              health: {probe_interval: 100ms, window: 1s, recovery: {tcp: 2, http: 1000}, relapse_wait: 100ms}
              routes:
                - {name: wallet, match: {path: /wallet}, channels: [wechat, alipay]}
              channels:
                wechat:
                  weight: 50
                  probes: {tcp: {address: "$BACKEND_ADDRESS"}, http: {url: "$BACKEND/health"}}
                alipay: {weight: 30}
                bank: {weight: 20}
              """)
          .start();

  @AutoClose private static final Browser BROWSER = new Browser();

  @BeforeEach
  void openSignedOut() {
    BROWSER.openSignedOut(STACK.admin("/"));
  }

  @AfterEach
  void mendAndCheckTheBrowsersLog() {
    STACK.backend().answer(request -> Reply.status(200));
    List.of("wechat", "alipay", "bank").forEach(name -> run(STACK, "restore", name, "--now"));
    assertThat(BROWSER.complaints()).isEmpty();
  }

  @Test
  void theKeyboardAloneDegradesAndRestoresAfterAPreview() {
    BROWSER.signIn("operate-token");

    BROWSER.tabTo("Degrade wechat");
    BROWSER.press(Keys.ENTER);

    BROWSER.awaitText("#preview", "FORCED OFF", "60%", "40%");
    assertThat(state(STACK, "wechat")).isEqualTo("ACTIVE");

    BROWSER.press(MARKUP, Keys.TAB, "for 30");
    BROWSER.screenshot("degrade");
    BROWSER.tabTo("Degrade wechat");
    BROWSER.press(Keys.ENTER);

    BROWSER.awaitText("#outcome", "Degraded wechat: it is FORCED OFF", "applied on 1/1 gateways");
    assertThat(channels(STACK)).containsExactly("alipay", "bank");
    BROWSER.awaitText(WECHAT, MARKUP, "Forced off by oncall", "29m left");
    BROWSER.awaitText("#events", MARKUP, "by oncall");

    BROWSER.tabTo("Restore wechat");
    BROWSER.press(Keys.ENTER);
    BROWSER.awaitText("#preview", "wechat");
    BROWSER.press("drill is over", Keys.ENTER);

    BROWSER.awaitText("#outcome", "Restored wechat: it is ACTIVE");
    assertThat(BROWSER.find("#outcome").getDomAttribute("class")).contains("good");
    assertThat(channel(STACK, "wechat").has("force_off")).isFalse();
  }

  @Test
  void theLastChannelGoesOnlyAfterAWarningIsTicked() {
    run(STACK, "degrade", "alipay", "--reason", "drill");
    run(STACK, "degrade", "bank", "--reason", "drill");
    BROWSER.signIn("operate-token");

    BROWSER.click("[aria-label='Degrade wechat']");
    BROWSER.awaitText("#override", "No channel will be left");
    BROWSER.press("drill", Keys.ENTER);

    assertThat(BROWSER.focused()).contains("No channel will be left");
    assertThat(state(STACK, "wechat")).isEqualTo("ACTIVE");

    BROWSER.press(Keys.SPACE);
    BROWSER.click("#confirm");

    BROWSER.awaitText("#summary", "No channel is in rotation");
  }

  @Test
  void aRouteShowsItsLastResortWhichGoesOnlyAfterAWarning() {
    run(STACK, "degrade", "alipay", "--reason", "drill");
    BROWSER.signIn("operate-token");
    BROWSER.awaitText("#routes", "wallet", "wechat 100%");

    STACK.backend().answer(request -> Reply.status(request.target().equals("/health") ? 500 : 200));

    BROWSER.awaitText("#routes", "last resort");
    BROWSER.awaitText("#summary", "No channel in rotation for wallet");
    BROWSER.awaitText("#events", "wallet on its last resort");
    BROWSER.screenshot("last-resort");
    BROWSER.click("[aria-label='Degrade wechat']");
    BROWSER.awaitText("#override", "No channel will be left for route wallet");
    BROWSER.screenshot("last-resort-degrade");
  }

  @Test
  void aRestoreOfAChannelThatIsStillDownSaysSoUntilThatChanges() {
    failTheProbe();
    run(STACK, "degrade", "wechat", "--reason", "drill");
    BROWSER.signIn("operate-token");

    BROWSER.click("[aria-label='Restore wechat']");
    BROWSER.awaitText("#preview", "will be", "DEGRADED");
    BROWSER.press("drill is over", Keys.ENTER);

    BROWSER.awaitText(
        "#outcome", "wechat is still out of rotation", "DEGRADED", "HTTP probe failing");
    assertThat(BROWSER.find("#outcome").getDomAttribute("class")).contains("warn");
    BROWSER.awaitText(
        "#routes [data-key=wallet]", "alipay 100%", "wechat DEGRADED HTTP probe failing");
    BROWSER.screenshot("still-down");

    STACK.backend().answer(request -> Reply.status(200));

    BROWSER.awaitText(WECHAT, "RECOVERING");
    assertThat(BROWSER.find("#outcome").getText()).isEmpty();
  }

  @Test
  void theOutcomeGoesForGoodWhenSomeoneElseChangesTheChannel() {
    run(STACK, "degrade", "bank", "--reason", "drill");
    BROWSER.signIn("operate-token");
    BROWSER.click("[aria-label='Restore bank']");
    BROWSER.awaitText("#preview", "will be");
    BROWSER.press("drill is over", Keys.ENTER);
    BROWSER.awaitText("#outcome", "Restored bank");

    run(STACK, "degrade", "bank", "--reason", "again");
    BROWSER.awaitText("#summary", "out of rotation: bank");
    assertThat(BROWSER.find("#outcome").getText()).isEmpty();

    run(STACK, "restore", "bank");
    BROWSER.awaitText("#summary", "Every channel");
    assertThat(BROWSER.find("#outcome").getText()).isEmpty();
  }

  @Test
  void skippingRecoveryIsNotSuggestedWhileAProbeFailsAndWarnsWhenTicked() {
    failTheProbe();
    BROWSER.signIn("operate-token");
    BROWSER.click("[aria-label='Restore wechat']");
    BROWSER.awaitText("#preview", "will stay", "DEGRADED");
    assertThat(BROWSER.find("[name=now]").isSelected()).isFalse();
    assertThat(BROWSER.find("#risks").getText()).isEmpty();

    BROWSER.tabTo("Skip recovery and the ramp");
    BROWSER.press(Keys.SPACE);

    BROWSER.awaitText("#risks", "A probe of wechat is failing", "500");
    BROWSER.awaitText("#preview", "will be", "ACTIVE");
    BROWSER.screenshot("skip-recovery");

    BROWSER.press(Keys.ESCAPE);
    STACK.backend().answer(request -> Reply.status(200));
    BROWSER.awaitText(WECHAT, "RECOVERING");
    eventually(
        () -> assertThat(BROWSER.find(WECHAT + " .probes").getText()).doesNotContain("failing"));
    BROWSER.click("[aria-label='Restore wechat']");

    assertThat(BROWSER.find("[name=now]").isSelected()).isTrue();
  }

  @Test
  void aChannelThatBecomesTheLastAfterThePreviewIsRefusedInTheConsolesOwnWords() {
    BROWSER.signIn("operate-token");
    // The preview is not to refresh itself before the click.
    BROWSER.evaluate("void (window.setInterval = () => 0)");
    BROWSER.click("[aria-label='Degrade wechat']");
    BROWSER.awaitText("#preview", "will be");
    run(STACK, "degrade", "alipay", "--reason", "drill");

    BROWSER.press("drill", Keys.ENTER);

    BROWSER.awaitText(
        "#override", "Refused: read the new warning", "No channel will be left for route wallet");
    assertThat(BROWSER.find("#override").getText()).doesNotContain("force");
    assertThat(state(STACK, "wechat")).isEqualTo("ACTIVE");
  }

  @Test
  void escapeDoesNotLoseTheAnswerToWhatHasBeenSent() {
    BROWSER.signIn("operate-token");
    BROWSER.click("[aria-label='Degrade bank']");
    BROWSER.awaitText("#preview", "will be");
    List<Long> workers = STACK.workerPids();

    // The daemon waits for the gateway to confirm.
    workers.forEach(pid -> Programs.signal("STOP", pid));
    try {
      BROWSER.press("drill", Keys.ENTER, Keys.ESCAPE, Keys.ESCAPE, Keys.ESCAPE);
      BROWSER.awaitText("#outcome", "Degraded bank", "No gateway is known to route by it");
    } finally {
      workers.forEach(pid -> Programs.signal("CONT", pid));
    }

    eventually(
        () ->
            assertThat(BROWSER.find("#outcome").getText())
                .contains("Degraded bank")
                .doesNotContain("No gateway"));
  }

  @Test
  void aPhoneRestoresInChinese() {
    failTheProbe();
    run(STACK, "degrade", "wechat", "--reason", "证书到期");
    run(STACK, "weight", "bank", "5", "--for", "1h");
    BROWSER.usePhone();
    BROWSER.useLanguage("zh-CN");
    BROWSER.reload();
    BROWSER.signIn("operate-token");
    BROWSER.awaitText(WECHAT, "人工摘除", "证书到期", "HTTP 失败");
    BROWSER.awaitText("[data-key=bank]", "权重设为 5", "未配置探测");
    run(STACK, "weight", "bank", "--reset");

    BROWSER.click("[aria-label='恢复 wechat']");
    BROWSER.awaitText("#preview", "将变为", "已降级");
    BROWSER.assertFitsTheScreen();
    BROWSER.screenshot("phone-restore-zh");
    BROWSER.press("已更换证书", Keys.ENTER);

    BROWSER.awaitText("#outcome", "wechat 仍不可用", "HTTP 探测失败");
    BROWSER.awaitText("#events", "已解除人工摘除：已更换证书；仍未接流量：HTTP 探测失败");
    BROWSER.assertFitsTheScreen();
    BROWSER.screenshot("phone-zh");
  }

  private static void failTheProbe() {
    STACK.backend().answer(request -> Reply.status(request.target().equals("/health") ? 500 : 200));
    eventually(() -> assertThat(state(STACK, "wechat")).isEqualTo("DEGRADED"));
  }
}
