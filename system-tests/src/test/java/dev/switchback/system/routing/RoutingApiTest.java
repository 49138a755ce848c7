package dev.switchback.system.routing;

import static dev.switchback.system.harness.Eventually.eventually;
import static dev.switchback.system.routing.Routed.channels;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.switchback.harness.Program;
import dev.switchback.system.harness.Answer;
import dev.switchback.system.harness.Checkout;
import dev.switchback.system.harness.Eventually;
import dev.switchback.system.harness.Http;
import dev.switchback.system.harness.Stack;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RoutingApiTest {
  private static Stack stack;

  @BeforeAll
  static void start() {
    stack =
        Stack.create(
                """
                admin: {tokens: {on-call: {token: on-call-token, scope: operate}}}
                health: {probe_interval: 200ms}
                channels:
                  wechat: {weight: 50, probes: {tcp: {address: "$BACKEND_ADDRESS"}}}
                  alipay: {weight: 30}
                  bank: {weight: 20}
                """)
            .start();
  }

  @AfterAll
  static void stop() {
    stack.close();
  }

  @Test
  void anOverrideIsAuditedUnderTheTokensNameAndShowsInTheMetrics() {
    Answer answer =
        Http.post(
            stack.admin("/v1/channels/wechat/degrade"),
            "{\"reason\": \"drill\", \"duration\": \"30m\"}",
            "Authorization",
            "Bearer on-call-token");

    assertThat(answer.json().at("/gateways/applied")).as(answer.text()).hasSize(1);
    assertThat(channels(stack)).containsExactly("alipay", "bank");
    JsonNode off = stack.api("GET", "/v1/status", null).json().at("/channels/0/force_off");
    assertThat(off.path("by").asText()).isEqualTo("on-call");
    assertThat(off.path("until_ms").asLong() - off.path("at_ms").asLong()).isEqualTo(1_800_000);
    assertThat(stack.api("GET", "/v1/events?channel=wechat", null).json().findValuesAsText("by"))
        .containsExactly("on-call");
    eventually(
        () -> assertThat(stack.metric("payment_channel_alive{channel=\"wechat\"}")).isZero());
    assertThat(stack.metric("switchback_channels_serving")).isEqualTo(2);
    assertThat(stack.metric("payment_channel_switch_total{from_ch=\"wechat\",to_ch=\"alipay\"}"))
        .isOne();

    assertThat(stack.api("POST", "/v1/channels/wechat/restore", "{}").status()).isEqualTo(200);
    assertThat(channels(stack)).contains("wechat");
  }

  @Test
  void aPreviewShowsWhereTrafficWouldGoAndChangesNothing() {
    JsonNode effect =
        stack
            .api("POST", "/v1/channels/alipay/weight", "{\"weight\": 130, \"preview\": true}")
            .json()
            .path("effect");

    assertThat(effect.path("channels").findValuesAsText("share"))
        .containsExactly("0.25", "0.65", "0.1");
    assertThat(stack.api("GET", "/v1/status", null).json().at("/channels/1/share").asDouble())
        .isEqualTo(0.3);
  }

  @Test
  void theGatewaysCountsReachStatusAndTheDaemonsMetrics() {
    channels(stack);
    long sent = stack.backend().received().size();

    eventually(
        () ->
            assertThat(stack.metric("switchback_requests_total{outcome=\"success\"}"))
                .isEqualTo((double) sent));
    JsonNode status = stack.api("GET", "/v1/status", null).json();
    assertThat(status.findValues("latency_count").stream().mapToLong(JsonNode::asLong).sum())
        .isEqualTo(sent);
    assertThat(status.findValues("success").stream().mapToLong(JsonNode::asLong).sum())
        .isEqualTo(sent);
    assertThat(stack.metric("switchback_gateways")).isOne();
    assertThat(Http.get(stack.admin("/metrics")).text())
        .containsPattern(
            "switchback_request_duration_seconds_bucket\\{.*gateway=\"[^\"]+:"
                + stack.gatewayPort());
  }

  @Test
  void statusShowsTheProbeLayersAndWhoLeads() {
    eventually(
        () -> {
          JsonNode status = stack.api("GET", "/v1/status", null).json();
          assertThat(status.at("/channels/0/health/probes/0/type").asText()).isEqualTo("tcp");
          assertThat(status.path("leader")).isEqualTo(status.at("/daemons/0/name"));
          assertThat(stack.cli("status").out())
              .containsPattern("wechat +ACTIVE .* TCP \\d+ms")
              .contains("daemon, leader");
        });
  }

  @Test
  void watchingPrintsOneLineOfJsonForEachReading() {
    try (Program watch =
        Program.start(stack.dir(), Checkout.switchback("status", "--watch", "--json"))) {
      Eventually.whileAlive(
          watch,
          () ->
              assertThat(watch.output().lines().filter(line -> line.matches("\\{\"channels\":.*}")))
                  .hasSizeGreaterThan(1));
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          POST | /v1/channels/paypal/degrade | {"reason": "x"}                   | 404 | no such channel
          POST | /v1/channels/bank/degrade   | {}                                | 400 | a reason is required
          POST | /v1/channels/bank/degrade   | {"reason": "x", "duration": "30"} | 400 | not a duration
          POST | /v1/channels/bank/degrade   | {"reason": "x", "preveiw": true}  | 400 | unknown field
          POST | /v1/channels/bank/weight    | {"weight": -1}                    | 400 | a weight is from 0
          POST | /v1/channels/bank/weight    | {}                                | 400 | either weight or reset
          GET  | /v1/events?limit=1001       |                                   | 400 | from 1 to 1000
          """)
  void aMistakeIsRefusedWithItsCause(
      String method, String path, String body, int status, String cause) {
    Answer answer = stack.api(method, path, body);

    assertThat(answer.status()).isEqualTo(status);
    assertThat(answer.json().path("detail").asText()).contains(cause);
  }
}
