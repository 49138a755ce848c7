package dev.switchback.system.console;

import static dev.switchback.system.harness.Eventually.eventually;
import static dev.switchback.system.routing.Routed.channel;
import static dev.switchback.system.routing.Routed.channels;
import static dev.switchback.system.routing.Routed.run;
import static dev.switchback.system.routing.Routed.state;
import static org.assertj.core.api.Assertions.assertThat;

import dev.switchback.redis.Script;
import dev.switchback.system.harness.Answer;
import dev.switchback.system.harness.Http;
import dev.switchback.system.harness.Reply;
import dev.switchback.system.harness.Stack;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.Jdbi;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.Keys;
import redis.clients.jedis.Jedis;

/** The console in a real browser. Screenshots are left in {@code target/screenshots}. */
class ConsoleTest {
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
              payments: {order_field: order, amount_field: amount, currency_field: currency}
              routes:
                - {name: wallet, match: {path: /wallet}, channels: [wechat, alipay]}
                - {match: {path: /refunds}, action: refund}
              channels:
                wechat:
                  weight: 50
                  probes: {tcp: {address: "$BACKEND_ADDRESS"}, http: {url: "$BACKEND/health"}}
                alipay: {weight: 30}
                bank: {weight: 20, statement: {format: csv, currency: EUR, columns: {fee: fee}}}
              """)
          .allowLog("Redis")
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
  void nothingShowsWithoutAGoodToken() {
    BROWSER.press("guess", Keys.ENTER);

    BROWSER.awaitText("#sign-in", "does not accept this token");
    BROWSER.screenshot("sign-in");

    BROWSER.signIn("read-token");
    BROWSER.awaitText("#nodes", "gateway", "leader", "in step");
    BROWSER.click("#sign-out");

    assertThat(BROWSER.evaluate("document.body.textContent").toString())
        .doesNotContain("wechat", "in step");
    assertThat(BROWSER.evaluate("sessionStorage.length")).isEqualTo(0L);
  }

  @Test
  void aChannelShowsWhyItIsOutAndHowFarItHasRecovered() {
    BROWSER.signIn("read-token");
    BROWSER.awaitText("#summary", "Every channel is in rotation");

    STACK.backend().answer(request -> Reply.status(request.target().equals("/health") ? 500 : 200));

    BROWSER.awaitText(WECHAT, "DEGRADED", "HTTP failing", "500");
    BROWSER.awaitText("#summary", "1 of 3 channels out of rotation: wechat");
    BROWSER.awaitText("#events", "DEGRADED", "wechat → alipay");

    STACK.backend().answer(request -> Reply.status(200));

    BROWSER.awaitText(WECHAT, "RECOVERING", "TCP 2/2, HTTP ", "/1000");
    BROWSER.screenshot("recovering");
  }

  @Test
  void aFailingJournalAndAFillingRedisAreNamed() {
    BROWSER.signIn("read-token");
    try (Handle other = Jdbi.open(STACK.config().database().url());
        Jedis redis = new Jedis("127.0.0.1", STACK.redis().port())) {
      STACK.backend().answer(request -> Reply.status(200).header("X-Payment-Status", "SUCCEEDED"));
      other.execute("BEGIN IMMEDIATE");
      Http.post(STACK.gateway("/pay"), "{\"order\":\"waits\"}", "Idempotency-Key", "waits");
      BROWSER.awaitText(
          "#summary", "The journal fails on", "database is locked", "2 changes waiting");

      redis.configSet("maxmemory", "1mb");
      try {
        BROWSER.awaitText("#summary", "% full");
        BROWSER.screenshot("stores");
      } finally {
        redis.configSet("maxmemory", "0");
      }
    }
    eventually(
        () -> assertThat(BROWSER.find("#summary").getText()).doesNotContain("journal", "full"));
  }

  @Test
  void trafficIsPlotted() {
    BROWSER.signIn("read-token");

    eventually(
        () -> {
          channels(STACK);
          assertThat(BROWSER.find(WECHAT + " .success strong").getText()).isEqualTo("100%");
        });

    eventually(
        () -> {
          channels(STACK);
          String carries = BROWSER.find(WECHAT + " .share strong").getText();
          assertThat(Double.parseDouble(carries.replace("%", ""))).isBetween(49.0, 51.0);
        });
    BROWSER.awaitText(WECHAT + " .latency strong", " ms");
    for (String plot : List.of(".share", ".success", ".latency")) {
      assertThat(BROWSER.find(WECHAT + " " + plot + " .line").getDomAttribute("d"))
          .matches("(M\\d+ \\d+(L\\d+ \\d+)+)+");
    }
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

    BROWSER.awaitText("#outcome", "Degraded wechat: applied on 1/1 gateways");
    assertThat(channels(STACK)).containsExactly("alipay", "bank");
    BROWSER.awaitText(WECHAT, MARKUP, "Forced off by oncall", "29m left");
    BROWSER.awaitText("#events", MARKUP, "by oncall");

    BROWSER.tabTo("Restore wechat");
    BROWSER.press(Keys.ENTER);
    BROWSER.awaitText("#preview", "wechat");
    BROWSER.press("drill is over", Keys.ENTER);

    BROWSER.awaitText("#outcome", "Restored wechat");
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
  void aReadTokenIsToldWhatItLacks() {
    BROWSER.signIn("read-token");

    BROWSER.click("[aria-label='Degrade wechat']");

    BROWSER.awaitText("#preview", "needs a token with the scope operate");
    assertThat(BROWSER.find("#confirm").isEnabled()).isFalse();
  }

  @Test
  void anUnknownPaymentShowsItsTimelineItsAmountByIso4217AndItsKeyAsText() {
    STACK.backend().answer(request -> Reply.status(request.method().equals("POST") ? 500 : 200));
    String key = "<b>key</b>";
    Answer answer =
        Http.post(
            STACK.gateway("/payments"),
            "{\"order\":\"A1001\",\"amount\":1250,\"currency\":\"IQD\"}",
            "Idempotency-Key",
            key);
    assertThat(answer.header("X-Payment-Status")).isEqualTo("UNKNOWN");
    BROWSER.signIn("read-token");

    BROWSER.awaitText("#payments", key, answer.header("X-Payment-Channel"));
    BROWSER.click("#payments summary");

    BROWSER.awaitText("#payments details", "order A1001", "1.250", "IN FLIGHT", "UNKNOWN");
  }

  @Test
  void openRefundsAndTheirConflictsAreCalledSo() {
    STACK
        .backend()
        .answer(
            request ->
                request.method().equals("POST")
                    ? Reply.status(200)
                        .header("X-Payment-Status", request.header("Idempotency-Key"))
                    : Reply.status(200));
    for (String status : List.of("PENDING", "UNKNOWN", "FAILED")) {
      Http.post(
          STACK.gateway("/refunds"), "{\"order\":\"B2\",\"amount\":5}", "Idempotency-Key", status);
    }
    String failed =
        STACK
            .api("GET", "/v1/payments?kind=refund&q=FAILED", null)
            .json()
            .at("/payments/0/attempt")
            .asText();
    String news = "{\"source\":\"callback\",\"attempt\":\"%s\",\"status\":\"SUCCEEDED\"}";
    STACK
        .redis()
        .client()
        .eval(Script.load("payment/observe").source(), 0, "", news.formatted(failed));

    BROWSER.signIn("read-token");

    BROWSER.awaitText(
        "#payments", "refund conflict: late success", "refund UNKNOWN", "refund PENDING");
  }

  @Test
  void aRunShowsItsFeesAndItsOddRows() throws IOException {
    Path bill =
        Files.writeString(
            STACK.dir().resolve("bill.csv"), "order,amount,fee\nC3,20.50,0.13\n,5.00,0\n");
    STACK.cli("reconcile", "--channel", "bank", "--date", "2026-01-10", "--file", bill.toString());
    BROWSER.signIn("read-token");
    BROWSER.awaitText("#reconciliation", "2 differences");

    BROWSER.click("#reconciliation summary");

    BROWSER.awaitText(
        "#reconciliation", "20.50", "fees EUR", "0.13", "odd row", "line 3", "statement: 500");
  }

  @Test
  void aPhoneNeverScrollsSideways() {
    run(STACK, "degrade", "bank", "--reason", "x".repeat(300));
    BROWSER.usePhone();
    BROWSER.signIn("operate-token");
    BROWSER.awaitText("#events", "xxx");
    BROWSER.screenshot("phone");

    BROWSER.assertFitsTheScreen();

    BROWSER.click("[aria-label='Degrade wechat']");
    BROWSER.awaitText("#preview", "100%");
    BROWSER.screenshot("phone-degrade");

    assertThat(BROWSER.evaluate("override.scrollWidth - override.clientWidth")).isEqualTo(0L);
  }

  @Test
  void oldDataStaysOnShowAndIsCalledStale() {
    BROWSER.signIn("read-token");

    STACK.stopDaemon();
    try {
      BROWSER.awaitText("#stale", "Stale, from", "the daemon does not answer");
      BROWSER.awaitText(WECHAT, "ACTIVE");
      BROWSER.screenshot("stale");
    } finally {
      STACK.startDaemon();
    }

    BROWSER.awaitText("#freshness", "Live");
    assertThat(BROWSER.find("#stale").getText()).isEmpty();
  }

  @Test
  void theBrowserChoosesTheLanguage() {
    BROWSER.useLanguage("fr,zh-TW,en");
    BROWSER.reload();

    BROWSER.awaitText("#sign-in", "管理令牌");
    assertThat(BROWSER.evaluate("document.documentElement.lang")).isEqualTo("zh-CN");
  }

  @Test
  void thePolicyLetsNoStringBecomeMarkup() {
    assertThat(Http.get(STACK.admin("/")).header("Content-Security-Policy"))
        .contains("default-src 'none'", "frame-ancestors 'none'")
        .doesNotContain("unsafe");

    Object thrown =
        BROWSER.evaluate(
            "(() => { try { page.innerHTML = '<b>'; } catch (e) { return e.name; } })()");

    assertThat(thrown).isEqualTo("TypeError");
    assertThat(BROWSER.complaints()).anyMatch(message -> message.contains("TrustedHTML"));
  }
}
