package dev.switchback.system.console;

import static dev.switchback.system.harness.Eventually.eventually;
import static dev.switchback.system.routing.Routed.channels;
import static dev.switchback.system.routing.Routed.run;
import static org.assertj.core.api.Assertions.assertThat;

import dev.switchback.json.Json;
import dev.switchback.process.Programs;
import dev.switchback.routing.Cause;
import dev.switchback.system.harness.Http;
import dev.switchback.system.harness.Reply;
import dev.switchback.system.harness.Stack;
import dev.switchback.system.routing.Routed;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.Jdbi;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.Keys;
import redis.clients.jedis.Jedis;

/** The console in a real browser. Screenshots are left in {@code target/screenshots}. */
@Tag("slow")
class ConsoleTest {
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
              payments: {order_field: order}
              routes:
                - {name: wallet, match: {path: /wallet}, channels: [wechat, alipay]}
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
  void aReadTokenIsNamedAndOfferedNoAction() {
    run(STACK, "degrade", "bank", "--reason", "drill");
    BROWSER.signIn("read-token");

    BROWSER.awaitText("#holder", "viewer", "read");
    BROWSER.awaitText("#channels", "FORCED OFF");
    assertThat(BROWSER.find("#channels").getText()).doesNotContain("Degrade", "Restore");
  }

  @Test
  void nothingSaysThatAllIsWellWhileTheOnlyGatewayIsFrozen() {
    BROWSER.signIn("read-token");
    BROWSER.awaitText(WECHAT + ".good", "ACTIVE");
    List<Long> workers = STACK.workerPids();

    workers.forEach(pid -> Programs.signal("STOP", pid));
    try {
      BROWSER.awaitText(".headline.bad", "No gateway reports");
      assertThat(BROWSER.evaluate("document.title").toString()).startsWith("No gateway reports");
      BROWSER.awaitText("#summary", "has been silent for");
      BROWSER.awaitText(WECHAT, "no gateway", "not known");
      assertThat(BROWSER.evaluate("document.querySelector('#channels .good')")).isNull();
      assertThat(run(STACK, "status").out()).startsWith("No gateway reports");
      BROWSER.screenshot("frozen");
    } finally {
      workers.forEach(pid -> Programs.signal("CONT", pid));
    }

    BROWSER.awaitText("#summary", "Every channel is in rotation");
  }

  @Test
  void oneGatewayOfSeveralThatStaysBehindIsNamed() {
    BROWSER.signIn("read-token");
    try {
      eventually(
          () -> {
            Routed.reportAsGateway(STACK, "");
            assertThat(BROWSER.find("#summary").getText())
                .contains("1 of 2 gateways silent or behind", "other:8080 is stuck");
          });
    } finally {
      STACK.redis().client().hdel("hc:gateways", "other:8080");
    }
  }

  @Test
  void whatWaitsForAPersonIsUnderTheHeadline() throws IOException {
    STACK.backend().answer(request -> Reply.status(request.method().equals("POST") ? 500 : 200));
    Http.post(STACK.gateway("/pay"), "{\"order\":\"A1001\"}", "Idempotency-Key", "lost");
    STACK.awaitPayment("lost", "UNKNOWN");
    Path bill =
        Files.writeString(STACK.dir().resolve("bill.csv"), "order,amount,fee\nC3,20.50,0\n");
    STACK.cli("reconcile", "--channel", "bank", "--date", "2026-01-10", "--file", bill.toString());

    BROWSER.signIn("read-token");

    BROWSER.awaitText("#waiting", "Unknown payments: 1", "open differences");
  }

  @Test
  void theChannelsGoOnWhileTheJournalCannotBeRead() {
    try (Handle other = Jdbi.open(STACK.config().database().url())) {
      other.execute("ALTER TABLE reconciliations RENAME TO hidden");
      try {
        BROWSER.signIn("read-token");
        BROWSER.awaitText("#waiting", "cannot be checked now");
        run(STACK, "degrade", "bank", "--reason", "drill");
        BROWSER.awaitText("#summary", "out of rotation: bank");
      } finally {
        other.execute("ALTER TABLE hidden RENAME TO reconciliations");
      }
    }
  }

  @Test
  void everyCauseHasItsChinese() {
    BROWSER.useLanguage("zh-CN");
    BROWSER.reload();

    for (Cause.Kind kind : Cause.Kind.values()) {
      String cause =
          Json.write(new Cause(kind, "trade", "credentials", "原话", "运维", 1000L, 10L, 5, null));
      Object text =
          BROWSER.evaluate(
              "import('./console/channels/phrases.js').then((it) => it.reasonOf({reason: 'English', cause: %s}))"
                  .formatted(cause));
      assertThat(text.toString()).as(kind.label()).contains("原话").doesNotContainPattern("[a-z]");
    }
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

    BROWSER.assertFitsTheScreen();
  }

  @Test
  void oldDataStaysOnShowAndIsCalledStale() {
    BROWSER.signIn("read-token");

    STACK.stopDaemon();
    try {
      BROWSER.awaitText("#stale", "Stale, from", "the daemon does not answer");
      BROWSER.awaitText(WECHAT, "ACTIVE");
      BROWSER.awaitText(".headline", "the present state is not known");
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
