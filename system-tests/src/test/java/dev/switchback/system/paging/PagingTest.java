package dev.switchback.system.paging;

import static dev.switchback.system.harness.Eventually.consistently;
import static dev.switchback.system.harness.Eventually.eventually;
import static dev.switchback.system.routing.Routed.run;
import static java.util.function.UnaryOperator.identity;
import static org.assertj.core.api.Assertions.assertThat;

import dev.switchback.json.Json;
import dev.switchback.system.harness.Backend;
import dev.switchback.system.harness.Reply;
import dev.switchback.system.harness.Stack;
import dev.switchback.system.health.Providers;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** From a failing provider to a page at a webhook, through real Prometheus and Alertmanager. */
@Tag("slow")
class PagingTest {
  private static final Duration PROMISED_BY_RULE = Duration.ofSeconds(30);
  private static final Duration PROMISED_DIRECTLY = Duration.ofSeconds(5);
  private static final Duration OVER_A_GROUP_INTERVAL = Duration.ofMillis(2500);

  @AutoClose private final Providers providers = new Providers();
  @AutoClose private final Stack stack = Stack.create().configure(providers.config());
  @AutoClose private final Alertmanager alertmanager = new Alertmanager(stack, "webhook");

  private List<String> pages() {
    return stack.backend().received().stream()
        .map(post -> Json.tree(post.text()))
        .filter(page -> page.at("/commonLabels/severity").asText().equals("P0"))
        .map(page -> page.at("/groupLabels/alertname").asText() + " " + page.at("/status").asText())
        .toList();
  }

  private void failEveryChannel() {
    providers.fail("wechat", "alipay", "bank");
    eventually(() -> assertThat(stack.metric("payment_channel_alive")).isZero());
  }

  @Test
  void theRuleAlonePagesWhenTheLastChannelDegradesAndAnnouncesTheRecovery() {
    stack.startDaemon();
    try (Prometheus prometheus = new Prometheus(stack, alertmanager, identity())) {
      failEveryChannel();
      eventually(
          PROMISED_BY_RULE, () -> assertThat(pages()).containsExactly("AllChannelsDown firing"));

      providers.heal();

      eventually(
          () ->
              assertThat(pages())
                  .containsExactly("AllChannelsDown firing", "AllChannelsDown resolved"));
      assertThat(prometheus.own("prometheus_rule_evaluation_failures_total")).isZero();
    }
  }

  @Test
  void daemonsPageAtOncePastAHangingAlertmanagerAndTheRulesPageNobodyAgain() {
    try (Backend hanging = Backend.start()) {
      hanging.answer(post -> Reply.hang());
      stack.configure(
          "paging: {alertmanager: ['%s', '%s'], labels: {region: east}}"
              .formatted(hanging.url(), alertmanager.url()));
      stack.startDaemon();
      try (Stack second = stack.sibling(sharedDatabase()).startDaemon()) {
        failEveryChannel();
        eventually(
            PROMISED_DIRECTLY, () -> assertThat(pages()).containsExactly("AllChannelsDown firing"));

        String paid = "{\"order\":\"A1\",\"channel\":\"%s\",\"status\":\"SUCCEEDED\"}";
        assertThat(second.api("POST", "/v1/payments/report", paid.formatted("wechat")).text())
            .contains("applied");
        assertThat(second.api("POST", "/v1/payments/report", paid.formatted("bank")).text())
            .contains("conflict");
        eventually(PROMISED_DIRECTLY, () -> assertThat(pages()).contains("PaymentConflict firing"));

        letTheRulesJoinInAndEndBothAlerts();
      }
    }
  }

  private String sharedDatabase() {
    return "database: {url: '%s'}".formatted(stack.config().database().url());
  }

  private void letTheRulesJoinInAndEndBothAlerts() {
    try (Prometheus prometheus =
        new Prometheus(
            stack,
            alertmanager,
            config ->
                config
                    .replace(": 5s", ": 500ms")
                    .replace("global:", "global:\n  external_labels: {region: east}"))) {
      eventually(
          () -> assertThat(prometheus.own("prometheus_notifications_sent_total")).isGreaterThan(1));
      consistently(OVER_A_GROUP_INTERVAL, () -> assertThat(pages()).hasSize(2));

      providers.heal();
      run(stack, "payment", "resolve", "A1", "--status", "cancelled", "--reason", "refunded");

      eventually(
          () ->
              assertThat(pages())
                  .hasSize(4)
                  .contains("AllChannelsDown resolved", "PaymentConflict resolved"));
    }
  }
}
