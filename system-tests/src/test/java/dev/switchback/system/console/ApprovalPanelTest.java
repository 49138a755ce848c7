package dev.switchback.system.console;

import static dev.switchback.system.harness.Eventually.eventually;
import static dev.switchback.system.routing.Routed.run;
import static org.assertj.core.api.Assertions.assertThat;

import dev.switchback.json.Json;
import dev.switchback.routing.Approval;
import dev.switchback.routing.Approval.Rate;
import dev.switchback.routing.Approval.Segment;
import dev.switchback.system.harness.Stack;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.Keys;

/** Approval rates and declining channels on the channels page. */
@Tag("slow")
class ApprovalPanelTest {
  private static final String BANK_CARD = "#channels [data-key=bank]";
  private static final Map<String, Double> EVEN = Map.of("acq", 0.4, "bank", 0.4, "slow", 0.2);
  private static final Map<String, Double> SHIFTED = Map.of("acq", 0.78, "bank", 0.02, "slow", 0.2);
  private static final Map<String, Rate> RATES =
      Map.of(
          "acq", new Rate(0.9, 2000, List.of()),
          "bank", new Rate(0.0, 240, List.of("acq")),
          "slow", new Rate(null, 70, List.of()));

  @AutoClose
  private static final Stack STACK =
      Stack.create(
              """
              admin:
                tokens:
                  viewer: {token: read-token, scope: read}
              routes:
                - {name: cards, match: {path: /cards}, channels: [acq, bank, slow], prefer: approval, segment_by: [scheme]}
                - {name: wide, match: {path: /wide}, prefer: approval, segment_by: [scheme, country]}
              channels:
                acq: {weight: 40}
                bank: {weight: 40}
                slow: {weight: 20}
                adyen: {weight: 10}
                stripe: {weight: 10}
                unionpay: {weight: 10}
                worldpay: {weight: 10}
                checkout: {weight: 10}
              """)
          .start();

  @AutoClose private static final Browser BROWSER = new Browser();

  @BeforeEach
  void openSignedOut() {
    BROWSER.openSignedOut(STACK.admin("/"));
  }

  @AfterEach
  void checkTheBrowsersLog() {
    assertThat(BROWSER.complaints()).isEmpty();
  }

  /** Changes a route in each status that the page fetches, so that no payment has to teach it. */
  private static void pretend(String route, Map<String, Object> members) {
    BROWSER.evaluate(
        """
        void ((real) => window.fetch = async (path, options) => {
          const response = await real(path, options);
          if (path !== "v1/status") return response;
          const status = await response.json();
          Object.assign(status.routes.find(({name}) => name === "%s"), %s);
          return Response.json(status);
        })(window.fetch)
        """
            .formatted(route, Json.write(members)));
  }

  private static void signInWithSegments(String... values) {
    List<Segment> segments =
        Stream.of(values)
            .map(
                value ->
                    new Segment(
                        value,
                        0.6 / values.length,
                        Map.of("acq", new Rate(0.8, 900, List.of())),
                        EVEN))
            .toList();
    pretend(
        "cards",
        Map.of(
            "shares", Map.of("acq", 0.552, "bank", 0.248, "slow", 0.2),
            "declining", List.of("bank"),
            "approval", new Approval(List.of("scheme"), RATES, SHIFTED, segments)));
    BROWSER.signIn("read-token");
  }

  private static void screenshot(String name) {
    BROWSER.evaluate("document.querySelector('#approval').scrollIntoView()");
    BROWSER.screenshot(name);
  }

  @Test
  void aRouteThatHasLearnedNothingSaysSo() {
    BROWSER.signIn("read-token");

    BROWSER.awaitText("#approval", "cards", "Nothing is learned yet");
    BROWSER.awaitText(".headline", "Every channel is in rotation");
  }

  @Test
  void theRoutesRatesShowAtOnceAndItsSegmentsOpenByKeyboard() {
    signInWithSegments("visa");

    BROWSER.awaitText("#approval [data-key=bank]", "0%", "240", "24.8%", "Behind acq.");
    BROWSER.awaitText("#approval [data-key=slow]", "unknown", "how most attempts ended");
    BROWSER.tabTo("By scheme: 1 segment");
    BROWSER.press(Keys.ENTER);

    BROWSER.awaitText(".segments [data-key=visa]", "\"visa\"", "60%", "80% (900)", "no data");
    BROWSER.awaitText(".segments tbody tr:last-child", "Others", "40%", "78%", "2%");
    screenshot("approval");
  }

  @Test
  void anOperatorsWeightIsSaidToOverrideTheLearning() {
    signInWithSegments();
    run(STACK, "weight", "bank", "40");
    try {
      BROWSER.awaitText("#approval [data-key=bank]", "overrides the learning");
      BROWSER.awaitText("#approval", "No value of scheme is learned apart yet.");
    } finally {
      run(STACK, "weight", "bank", "--reset");
    }
  }

  @Test
  void aDecliningChannelIsAProblemWhileItIsInRotation() {
    signInWithSegments("visa");

    BROWSER.awaitText(".headline.bad", "bank approves almost nothing on cards");
    BROWSER.awaitText("#routes [data-key=cards]", "bank declining");
    BROWSER.awaitText(BANK_CARD + ".bad", "Approves almost nothing on route cards");
    BROWSER.screenshot("declining");

    run(STACK, "degrade", "bank", "--reason", "declines");
    try {
      BROWSER.awaitText(".headline", "out of rotation: bank");
      BROWSER.awaitText(BANK_CARD, "Was declining");
      assertThat(BROWSER.find("#routes").getText()).doesNotContain("declining");
    } finally {
      run(STACK, "restore", "bank", "--now");
    }
  }

  @Test
  void aClientsSegmentStaysTextAndFitsAPhoneInChinese() {
    BROWSER.useLanguage("zh-CN");
    BROWSER.usePhone();
    BROWSER.reload();
    signInWithSegments("<img src=x>", "a\u202eb", "\u05d0\u05d1", "x".repeat(64), "银联".repeat(10));

    BROWSER.awaitText(".headline", "bank 在路由 cards 上几乎没有支付成功");
    BROWSER.click("#approval summary");

    BROWSER.awaitText(".segments", "\"<img src=x>\"", "\"a\\u{202E}b\"", "其他", "暂无数据");
    assertThat(BROWSER.evaluate("document.querySelector('#approval img')")).isNull();
    screenshot("approval-phone");
    BROWSER.assertFitsTheScreen();
  }

  @Test
  void everySegmentOfAWideRouteShowsOnADesktopAndOnAPhone() {
    List<String> channels = List.copyOf(STACK.config().channels().keySet());
    Map<String, Rate> rates =
        channels.stream()
            .collect(
                Collectors.toMap(
                    name -> name,
                    name ->
                        new Rate(0.875, 2000, name.equals("bank") ? List.of("acq") : List.of())));
    Map<String, Double> shares =
        channels.stream().collect(Collectors.toMap(name -> name, name -> 0.125));
    List<Segment> segments =
        IntStream.range(0, 32)
            .mapToObj(index -> new Segment("mastercard/" + index, 0.03, rates, shares))
            .toList();
    pretend(
        "wide",
        Map.of("approval", new Approval(List.of("scheme", "country"), rates, shares, segments)));
    BROWSER.signIn("read-token");

    BROWSER.click("#approval summary");

    BROWSER.awaitText(".segments", "mastercard/0", "mastercard/31", "87.5%", "behind");
    screenshot("approval-wide");
    BROWSER.usePhone();
    eventually(BROWSER::assertFitsTheScreen);
    assertThat(
            BROWSER.evaluate(
                "((it) => it.scrollWidth > it.clientWidth)(document.querySelector('.segments'))"))
        .isEqualTo(false);
  }
}
