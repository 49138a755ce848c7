package dev.switchback.system.approval;

import static dev.switchback.system.harness.Eventually.eventually;
import static java.util.Collections.frequency;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.switchback.json.Json;
import dev.switchback.system.harness.PostgresDatabase;
import dev.switchback.system.harness.Reply;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("slow")
class ApprovalRoutingTest {
  private static final String BY_SCHEME =
      "routes: [{name: cards, match: {path: /payments}, action: pay, prefer: approval, segment_by: [scheme]}]";

  /** Learning takes a number of payments, and a busy machine makes few in a second. */
  private static final Duration TIME_TO_LEARN = Duration.ofSeconds(80);

  private static JsonNode route(Cards cards) {
    return Json.tree(cards.stack.cli("status", "--json").out()).at("/routes/0");
  }

  private static void assertPrefers(Cards cards, String scheme, String channel) {
    assertThat(frequency(cards.payNew(50, scheme), channel)).isGreaterThanOrEqualTo(47);
  }

  private static void awaitBest(Cards cards, Map<String, String> byScheme) {
    eventually(
        TIME_TO_LEARN,
        () -> {
          byScheme.keySet().forEach(scheme -> cards.payNew(30, scheme));
          byScheme.forEach((scheme, channel) -> assertPrefers(cards, scheme, channel));
        });
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void eachSchemeGoesToItsBestChannelAndLeavesOneThatTurnsBad(boolean onPostgres) {
    try (Cards cards = new Cards(BY_SCHEME)) {
      cards.stack.configure(onPostgres ? PostgresDatabase.fresh().yaml() : "").start();
      cards.decline("b visa", "a amex");
      awaitBest(cards, Map.of("visa", "a", "amex", "b"));
      assertThat(cards.payNew(200, "visa")).contains("b");

      JsonNode explained =
          Json.tree(
              cards
                  .stack
                  .cli("explain", "/payments", "--json", "-d", Cards.body("x", "amex"))
                  .out());
      assertThat(explained.path("is_segment_apart").asBoolean()).isTrue();
      assertThat(explained.at("/channels/0/why").asText()).isEqualTo("approves less than b");
      assertThat(explained.at("/channels/1/approval/rate").asDouble()).isEqualTo(1);
      assertThat(explained.at("/channels/1/share").asDouble()).isEqualTo(0.98);
      assertThat(route(cards).at("/approval/segments").findValuesAsText("value"))
          .containsExactlyInAnyOrder("visa", "amex");

      cards.decline("a");
      awaitBest(cards, Map.of("visa", "b"));
      assertThat(route(cards).path("serving")).hasSize(2);
      assertThat(
              cards
                  .stack
                  .api("GET", "/v1/report", null)
                  .json()
                  .at("/approval_gain/0/attempts")
                  .asInt())
          .isGreaterThan(200);
    }
  }

  @Test
  void theLastSharesOutlastTheDaemonAndRedisAndANewDaemonLearnsThemFromTheJournal() {
    try (Cards cards = new Cards(BY_SCHEME).start()) {
      cards.decline("b");
      awaitBest(cards, Map.of("visa", "a"));
      assertPrefers(cards, "never seen", "a");

      cards.stack.stopDaemon();
      assertPrefers(cards, "visa", "a");
      long samples = route(cards).at("/approval/channels/a/samples").asLong();

      cards.stack.startDaemon();
      eventually(
          () ->
              assertThat(route(cards).at("/approval/channels/a/samples").asLong())
                  .isGreaterThanOrEqualTo(samples + 47));
      assertThat(route(cards).at("/shares/a").asDouble()).isGreaterThan(0.97);

      cards.stack.stopDaemon();
      cards.stack.stopGateway();
      cards.stack.redis().kill();
      cards.stack.allowLog("Connection refused").startGateway();
      JsonNode explained =
          Json.tree(
              cards
                  .stack
                  .cli("explain", "/payments", "--json", "-d", Cards.body("x", "visa"))
                  .out());
      assertThat(explained.at("/channels/0/share").asDouble()).isEqualTo(0.98);
    }
  }

  @Test
  void theOperatorComesFirst() {
    try (Cards cards = new Cards(BY_SCHEME).start()) {
      cards.decline("b");
      awaitBest(cards, Map.of("visa", "a"));

      assertThat(cards.stack.cli("weight", "a", "2", "--dry-run").out())
          .contains("moves the other way");
      assertThat(cards.stack.cli("weight", "b", "3").out()).doesNotContain("moves the other way");
      assertThat(frequency(cards.payNew(100, "visa"), "b")).isBetween(72, 78);
      assertThat(route(cards).at("/shares/b").asDouble()).isEqualTo(0.75);

      assertThat(cards.stack.cli("weight", "b", "--reset").exit()).isZero();
      assertPrefers(cards, "visa", "a");
      assertThat(cards.stack.cli("degrade", "a", "--reason", "test").exit()).isZero();
      assertThat(cards.payNew(20, "visa")).containsOnly("b");
    }
  }

  @Test
  void successesThatAreToldLaterCountAndCodesThatNobodyPaysDoNot() {
    try (Cards cards = new Cards(BY_SCHEME).start()) {
      cards.stack.backend().answer(request -> Reply.status(200));
      for (int round = 0; round < 60; round++) {
        payLater(cards, "a", "b");
      }

      eventually(
          () -> {
            for (int round = 0; round < 20; round++) {
              payLater(cards, "a");
            }
            assertThat(route(cards).at("/shares/a").asDouble()).isGreaterThan(0.97);
          });
    }
  }

  private static void payLater(Cards cards, String... paidOn) {
    String order = cards.newOrder();
    String channel = cards.pay(order);
    if (List.of(paidOn).contains(channel)) {
      String report = Json.write(Map.of("order", order, "channel", channel, "status", "SUCCEEDED"));
      assertThat(cards.stack.api("POST", "/v1/payments/report", report).status()).isEqualTo(200);
    }
  }

  @Test
  void paymentsThatAreNotGuardedAreLearnedFromTheirAnswers() {
    try (Cards cards =
        new Cards("routes: [{match: {path: /payments}, prefer: approval}]").start()) {
      cards.decline("a");

      awaitBest(cards, Map.of("visa", "b"));
    }
  }
}
