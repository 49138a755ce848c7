package dev.switchback.system.routing;

import static dev.switchback.system.harness.Eventually.eventually;
import static dev.switchback.system.routing.Routed.channel;
import static dev.switchback.system.routing.Routed.reportAsGateway;
import static dev.switchback.system.routing.Routed.run;
import static dev.switchback.system.routing.Routed.state;
import static java.time.ZoneOffset.UTC;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.switchback.system.harness.Answer;
import dev.switchback.system.harness.Reply;
import dev.switchback.system.harness.Stack;
import java.time.LocalDateTime;
import java.time.temporal.ChronoUnit;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** What on-call is told by the CLI and the API is what is so. */
class PlainTruthTest {
  @AutoClose
  private final Stack stack =
      Stack.create(
          """
          health: {probe_interval: 100ms, window: 1s}
          channels:
            wechat: {probes: {http: {url: "$BACKEND/health"}}}
            alipay: {weight: 1}
            bank: {weight: 1}
          """);

  @Test
  void anExpiredOverrideIsLoggedAsExpiredAndTheStateCountsFromThen() {
    stack.startDaemon();
    eventually(() -> assertThat(state(stack, "wechat")).isEqualTo("ACTIVE"));

    run(stack, "degrade", "wechat", "--reason", "drill", "--for", "1s");

    eventually(
        () -> assertThat(apiEvent(0).path("reason").asText()).isEqualTo("the override expired"));
    long untilMs = apiEvent(1).path("at_ms").asLong() + 1000;
    assertThat(apiEvent(0).path("at_ms").asLong()).isEqualTo(untilMs);
    assertThat(channel(stack, "wechat").path("since_ms").asLong()).isEqualTo(untilMs);
    assertThat(channel(stack, "wechat").at("/cause/kind").asText()).isEqualTo("probes_pass");
  }

  @Test
  void whatRunsOutWithNoDaemonIsLoggedOnce() {
    run(stack, "degrade", "bank", "--reason", "drill", "--for", "200ms");
    eventually(() -> assertThat(state(stack, "bank")).isEqualTo("UNKNOWN"));
    run(stack, "weight", "bank", "5", "--for", "200ms");
    eventually(() -> assertThat(channel(stack, "bank").has("weight_override")).isFalse());
    LocalDateTime end = LocalDateTime.now(UTC).plusSeconds(3).truncatedTo(ChronoUnit.SECONDS);
    stack.configure(
        "channels: {bank: {maintenance: [{zone: UTC, from: '%s', to: '%s'}]}}"
            .formatted(end.minusSeconds(1), end));

    eventually(
        () ->
            assertThat(run(stack, "events", "--json").json().findValuesAsText("kind"))
                .containsExactly(
                    "maintenance_ended",
                    "maintenance",
                    "weight_expired",
                    "weight_set",
                    "override_expired",
                    "forced_off"));
    assertThat(channel(stack, "bank").path("since_ms").asLong())
        .isEqualTo(end.toInstant(UTC).toEpochMilli());
  }

  @Test
  void aRestoreSaysThatTheChannelStaysOutAndSkippingRecoveryWarnsOfItsProbe() {
    stack.backend().answer(request -> Reply.status(500));
    stack.startDaemon();
    eventually(() -> assertThat(state(stack, "wechat")).isEqualTo("DEGRADED"));
    run(stack, "degrade", "wechat", "--reason", "drill");

    assertThat(run(stack, "restore", "wechat").out())
        .contains("wechat stays out of rotation: DEGRADED");

    assertThat(apiEvent(0).path("reason").asText())
        .startsWith("restored; still out: HTTP probe failing");
    assertThat(apiEvent(0).at("/cause/still/probe").asText()).isEqualTo("http");
    assertThat(channel(stack, "wechat").path("since_ms")).isEqualTo(apiEvent(0).path("at_ms"));
    assertThat(run(stack, "status").out()).containsPattern("default .* wechat \\(DEGRADED\\)");
    assertThat(run(stack, "restore", "wechat", "--now").out())
        .contains("a probe of wechat is failing");
  }

  @Test
  void theApiNamesItsOwnFieldAndNoFlag() {
    stack.startDaemon();
    run(stack, "degrade", "wechat", "--reason", "drill");
    run(stack, "degrade", "alipay", "--reason", "drill");

    Answer refused = stack.api("POST", "/v1/channels/bank/degrade", "{\"reason\":\"drill\"}");

    assertThat(refused.status()).isEqualTo(409);
    assertThat(refused.json().path("detail").asText())
        .contains("\"force\": true")
        .doesNotContain("--");
  }

  @Test
  void statusCallsNoRouteServingUnlessAGatewayFollowsTheTable() {
    assertThat(run(stack, "status").out())
        .startsWith("No gateway reports")
        .doesNotContain("serving");

    eventually(
        () -> {
          reportAsGateway(stack, "");
          assertThat(run(stack, "status").out())
              .startsWith("No gateway follows the routing table")
              .contains("other:8080 is stuck")
              .containsPattern("default +no gateway");
        });

    stack.startGateway();
    assertThat(run(stack, "status").out())
        .startsWith("1 of 2 gateways may not")
        .containsPattern("default +serving");
  }

  private JsonNode apiEvent(int index) {
    return stack.api("GET", "/v1/events?channel=wechat", null).json().path("events").path(index);
  }
}
