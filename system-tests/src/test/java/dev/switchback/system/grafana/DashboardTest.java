package dev.switchback.system.grafana;

import static dev.switchback.system.harness.Eventually.consistently;
import static dev.switchback.system.harness.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.JsonNode;
import dev.switchback.system.paging.Prometheus;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;

/** The dashboard's queries, on a real Prometheus. The later tests take the shop apart. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
@Tag("slow")
class DashboardTest {
  private static final int WINDOW_SECONDS = 600;

  @AutoClose private static final Shop SHOP = new Shop();
  @AutoClose private static Prometheus prometheus;

  /** Its rates cover all the traffic. */
  private static Dashboard wide;

  private static Dashboard now;

  @BeforeAll
  static void trade() {
    SHOP.open();
    prometheus =
        new Prometheus(List.of(SHOP.leader, SHOP.follower), file -> file.replace(": 5s", ": 1s"));
    wide = new Dashboard(prometheus, WINDOW_SECONDS + "s", ".*");
    now = new Dashboard(prometheus, "4s", ".*");
    awaitScrapes("switchback_requests_total{channel='alipay', outcome='success'}");
    eventually(() -> assertThat(now.value("Alerts")).isZero());
    assertThat(now.value("Channels out")).isZero();
    assertThat(now.value("Routes down")).isZero();
    SHOP.payByCard("a");
    // A rate needs a sample from before what it measures.
    awaitScrapes("switchback_request_duration_seconds_count{channel='alipay'}");
    SHOP.trade();
  }

  /** Until each of two daemons has given each of two gateways' series a few times. */
  private static void awaitScrapes(String selector) {
    String query = "count_over_time(" + selector + "[10m]) > 2";
    eventually(() -> assertThat(prometheus.ask("query", "query", query).path("result")).hasSize(4));
  }

  private static void shows(String panel, Map<String, Double> expected) {
    eventually(() -> assertThat(now.values(panel)).as(panel).containsAllEntriesOf(expected));
  }

  private static void shows(String tile, double expected) {
    shows(tile, Map.of("", expected));
  }

  @Test
  @Order(1)
  void everyQueryGivesSeriesAndNamesOnlyWhatExists() {
    Spelling spelling = new Spelling(prometheus);
    for (JsonNode panel : Dashboard.panels()) {
      String title = panel.path("title").asText();
      for (JsonNode target : panel.path("targets")) {
        eventually(
            () -> {
              assertThat(spelling.unknownIn(wide.expression(target))).as(title).isEmpty();
              assertThat(wide.series(target)).as(title).isNotEmpty();
            });
      }
      if (!panel.path("type").asText().equals("table")) {
        assertThat(wide.values(title)).as(title).isNotEmpty();
      }
    }
  }

  @Test
  @Order(1)
  void aMisspeltNameIsFoundEvenWhereTheQueryStillGivesSeries() {
    String query =
        "sum by (chanel) (switchback_requests_total{outcome=~\"success|failed\"} or upp or up{jb=\"x\"})";

    assertThat(new Spelling(prometheus).unknownIn(query))
        .containsExactlyInAnyOrder("chanel", "failed", "upp", "up{jb=\"x\"}");
  }

  @Test
  @Order(1)
  void theChannelVariableListsTheChannelsAndNarrowsTheirGraphs() {
    Matcher query =
        Pattern.compile("label_values\\((\\w+), (\\w+)\\)")
            .matcher(Dashboard.JSON.at("/templating/list/1/query").asText());
    assertThat(query.matches()).isTrue();

    assertThat(prometheus.ask("label/" + query.group(2) + "/values", "match[]", query.group(1)))
        .map(JsonNode::asText)
        .containsExactly("alipay", "bank", "spare", "wechat");
    Dashboard narrowed = new Dashboard(prometheus, "1m", "(alipay|bank)");
    for (String panel : List.of("Channel states", "Intended share", "Attempts", "Success")) {
      assertThat(narrowed.values(panel)).as(panel).containsOnlyKeys("alipay", "bank");
    }
  }

  @Test
  @Order(2)
  void totalsCountEachEventOnceAlsoTheFirstOfItsKind() {
    shows("Payments by outcome", Map.of("SUCCEEDED", 10.0, "FAILED", 1.0, "UNKNOWN", 1.0));
    shows("Failovers", Map.of("alipay → spare", 2.0));
    shows("Repeats stopped", Map.of("replayed", 2.0, "in_flight", 1.0, "unknown", 1.0));
    shows("Repeats stopped", Map.of("conflict", 1.0, "order_locked", 1.0, "key_reused", 1.0));
    shows("Refunds by outcome", Map.of("SUCCEEDED", 1.0, "UNKNOWN", 1.0));
    shows("Refund requests", Map.of("forwarded", 2.0, "replayed", 1.0, "exceeds", 1.0));
    shows("Gateway errors", Map.of("refund_exceeds_payment", 1.0));
  }

  @Test
  @Order(2)
  void ratesAddTheGatewaysAndNotTheDaemons() {
    eventually(
        () -> {
          assertThat(wide.values("Attempts").get("alipay") * WINDOW_SECONDS)
              .isCloseTo(8, withinPercentage(20));
          assertThat(wide.values("Success").get("alipay")).isCloseTo(0.75, withinPercentage(1));
          assertThat(wide.values("Success").get("bank")).isNaN();
          assertThat(wide.values("Latency").get("alipay p50")).isBetween(0.1, 30.0);
        });
  }

  @Test
  @Order(2)
  void whatIsWrongNowIsCountedOnce() {
    shows("Channels out", 1);
    shows("Routes down", 1);
    shows("Gateways up", 2);
    shows("Daemons in trouble", 0);
    shows("Open conflicts", 1);
    shows("UNKNOWN", 2);
    shows("Journal lag", 0);
    shows("UNKNOWN by channel", Map.of("wechat payments", 1.0, "wechat refunds", 1.0));
    shows("Waiting for a person", Map.of("payment conflicts", 1.0, "refund conflicts", 0.0));
    shows("Reconciliation", Map.of("bank differences", 1.0));
    // Eleven payments and a refund have ended, and a conflict has opened.
    shows("Outbox", Map.of("books waiting", 13.0, "books dead", 0.0));
    eventually(() -> assertThat(now.values("Intended share").get("alipay")).isBetween(0.33, 0.34));
    shows("Redis memory", Map.of("maxmemory", 104_857_600.0));
    eventually(
        () -> {
          assertThat(now.words("Channel states"))
              .contains(entry("wechat", "ACTIVE"), entry("bank", "DEGRADED"));
          assertThat(now.words("Channels serving each route"))
              .contains(entry("cards", "2"), entry("transfers", "none"));
          assertThat(now.words("Declining channels")).containsEntry("alipay", "no");
          assertThat(now.words("Daemons").values()).containsExactlyInAnyOrder("leads", "follows");
          List<String> firing =
              now.series(Dashboard.panel("Firing alerts").at("/targets/0"))
                  .findValuesAsText("alertname");
          assertThat(firing).contains("PaymentConflict", "RouteWithoutChannel");
          assertThat(now.value("Alerts")).isEqualTo(firing.size());
        });
  }

  @Test
  @Order(3)
  void whatADaemonReadBeforeItLostItsStoresIsLeftOut() {
    SHOP.cutOffTheFollower();
    SHOP.settleTheConflict();
    SHOP.providers.heal();

    shows("Daemons in trouble", 1);
    shows("Open conflicts", 0);
    shows("Channels out", 0);
    shows("Routes down", 0);
    shows("Failovers", Map.of("alipay → spare", 2.0));
    eventually(() -> assertThat(now.words("Channel states")).containsEntry("bank", "ACTIVE"));
    assertThat(now.words("Daemons")).containsEntry(Prometheus.instance(SHOP.follower), "no Redis");
    assertThat(SHOP.follower.metric("switchback_payment_conflicts_open")).isOne();
    assertThat(SHOP.follower.metric("payment_channel_alive{channel=\"bank\"}")).isZero();
  }

  @Test
  @Order(4)
  void withNoGatewayNeitherChannelsNorRoutesLookWell() {
    SHOP.leader.stopGateway();
    SHOP.secondGateway.stopGateway();

    shows("Gateways up", 0);
    assertThat(now.value("Channels out")).isNull();
    assertThat(now.value("Routes down")).isNull();
  }

  @Test
  @Order(5)
  void withNoDaemonNoTileShowsAZeroAndTheTotalsStay() {
    SHOP.leader.stopDaemon();
    SHOP.follower.stopDaemon();

    shows("Daemons in trouble", 2);
    eventually(() -> assertThat(now.words("Daemons").values()).containsOnly("no answer"));
    assertThat(Dashboard.panels())
        .filteredOn(panel -> panel.path("type").asText().equals("stat"))
        .isNotEmpty()
        .allSatisfy(
            tile -> assertThat(now.values(tile.path("title").asText())).doesNotContainValue(0.0));
    shows("Failovers", Map.of("alipay → spare", 2.0));
  }

  @Test
  @Order(6)
  void countersThatComeBackAfterAGapAreNotCountedAgain() {
    SHOP.leader.startDaemonUnready();

    shows("Gateways up", 0);
    consistently(
        Duration.ofSeconds(2),
        () -> {
          assertThat(now.values("Failovers")).containsEntry("alipay → spare", 2.0);
          assertThat(now.values("Payments by outcome")).containsEntry("SUCCEEDED", 10.0);
        });
    assertThat(SHOP.leader.metric("switchback_failovers_total")).isEqualTo(2);
  }
}
