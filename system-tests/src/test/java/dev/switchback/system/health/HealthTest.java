package dev.switchback.system.health;

import static dev.switchback.system.harness.Eventually.consistently;
import static dev.switchback.system.harness.Eventually.eventually;
import static dev.switchback.system.routing.Routed.channel;
import static dev.switchback.system.routing.Routed.state;
import static dev.switchback.system.routing.Routed.status;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.switchback.harness.Ports;
import dev.switchback.json.Json;
import dev.switchback.system.harness.Backend;
import dev.switchback.system.harness.Http;
import dev.switchback.system.harness.Received;
import dev.switchback.system.harness.Reply;
import dev.switchback.system.harness.Stack;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Daemons that probe, vote and decide, against real Redis. */
class HealthTest {
  private static final Duration TEN_PROBES = Duration.ofSeconds(1);

  @AutoClose private final Providers providers = new Providers();
  @AutoClose private final Stack stack = Stack.create().configure(providers.config());
  private final Backend other = stack.backend();

  private void awaitState(String name, String expected) {
    eventually(() -> assertThat(state(stack, name)).as(name).isEqualTo(expected));
  }

  private List<String> states() {
    return status(stack).path("channels").findValuesAsText("state");
  }

  @Test
  void failingHttpProbesDegradeThoughTcpPassesAndItShowsInRedisAndTheMetrics() {
    stack.startDaemon();
    awaitState("wechat", "ACTIVE");

    providers.fail("wechat");

    awaitState("wechat", "DEGRADED");
    assertThat(channel(stack, "wechat").path("reason").asText()).contains("HTTP", "status 503");
    JsonNode key = Json.tree(stack.redis().client().get("hc:channel:wechat"));
    assertThat(key.path("alive").asBoolean(true)).isFalse();
    assertThat(key.path("state").asText()).isEqualTo("DEGRADED");
    assertThat(key.path("fail_rate").asDouble()).isBetween(0.6, 1.0);
    assertThat(key.path("latency_avg").asDouble()).isPositive();
    assertThat(key.path("last_check").asLong()).isPositive();
    assertThat(stack.redis().client().ttl("hc:channel:wechat")).isBetween(1L, 15L);
    assertThat(stack.redis().client().xrange("hc:switch_events", "-", "+"))
        .isNotEmpty()
        .allSatisfy(
            event ->
                assertThat(event.getFields())
                    .containsEntry("from", "wechat")
                    .containsKeys("to", "ts", "reason"));
    eventually(
        () -> {
          assertThat(stack.metric("payment_channel_alive{channel=\"wechat\"}")).isZero();
          assertThat(stack.metric("payment_channel_alive{channel=\"bank\"}")).isOne();
          assertThat(stack.metric("payment_channel_fail_rate{channel=\"wechat\"}")).isOne();
          assertThat(stack.metric("payment_channel_fail_rate{channel=\"bank\"}")).isZero();
          assertThat(stack.metric("payment_channel_switch_total{from_ch=\"wechat\"}")).isPositive();
        });
    String bucket =
        "payment_probe_latency_ms_bucket{channel=\"bank\",probe_type=\"tcp\",le=\"%s\"}";
    assertThat(List.of(10.0, 50.0, 100.0, 200.0, 500.0, 1000.0, 2000.0))
        .allSatisfy(bound -> assertThat(stack.metric(bucket.formatted(bound))).isNotNaN());
  }

  @Test
  void aHangingProbeDelaysNoOtherAndNeverOverlapsItselfEvenAcrossAReload() {
    other.answer(probe -> Reply.hang());
    stack.configure("channels: {bank: {probes: {http: {url: $BACKEND, timeout: 60s}}}}");
    stack.startDaemon();
    eventually(() -> assertThat(other.received()).hasSize(1));

    stack.reload();
    providers.fail("wechat");

    awaitState("wechat", "DEGRADED");
    assertThat(other.received()).hasSize(1);
  }

  @Test
  void probesThatTimeOutDegradeEvenWhenFewFitTheWindow() {
    other.answer(probe -> Reply.hang());
    stack.configure("channels: {bank: {probes: {http: {url: $BACKEND, timeout: 600ms}}}}");

    stack.startDaemon();

    awaitState("bank", "DEGRADED");
    assertThat(channel(stack, "bank").path("reason").asText()).contains("timed out");
  }

  @Test
  void noHttpProbeIsSentWhileTcpFails() {
    stack.configure(
        "channels: {bank: {probes: {tcp: {address: '127.0.0.1:%d'}, http: {url: $BACKEND}}}}"
            .formatted(Ports.free()));

    stack.startDaemon();

    awaitState("bank", "DEGRADED");
    assertThat(other.received()).isEmpty();
  }

  @Test
  void repeatedTradeFailuresDegradeAndRecoveryWaitsForATrade() {
    other.answer(call -> Reply.status(500));
    stack.configure(
        """
        health: {trade_interval: 300ms}
        channels: {bank: {probes: {trade: {create: {url: $BACKEND}, query: {url: $BACKEND}}}}}
        """);
    stack.startDaemon();
    awaitState("bank", "DEGRADED");
    assertThat(channel(stack, "bank").path("reason").asText()).contains("trade", "create");
    consistently(TEN_PROBES, () -> assertThat(state(stack, "bank")).isEqualTo("DEGRADED"));

    other.answer(call -> Reply.status(200));

    awaitState("bank", "ACTIVE");
  }

  @Test
  void aTradesCallbackMayArriveAtAnotherDaemonButOnlyAtItsOwnAddress() {
    CountDownLatch calledBack = new CountDownLatch(1);
    String created = "{\"pay_url\":\"%s/pay\",\"status\":\"PENDING\"}".formatted(other.url());
    other.answer(call -> Reply.json(200, created).once(calledBack));
    try (Stack second = stack.sibling("").startDaemon()) {
      stack.configure(
          """
          health: {callback_url: "%s"}
          channels: {bank: {probes: {trade: {create: {url: $BACKEND/orders, timeout: 30s},
            query: {url: $BACKEND/query}}}}}
          """
              .formatted(second.admin("")));
      stack.startDaemon();
      eventually(() -> assertThat(other.received()).hasSize(1));
      JsonNode order = Json.tree(other.received().get(0).text());
      String url = order.path("notify_url").asText();
      String key = "hc_notify:" + order.path("out_trade_no").asText();
      String paid = "{\"status\":\"SUCCEEDED\"}";

      assertThat(url).startsWith(second.admin("/")).matches(".*/[0-9a-f]{32}");
      assertThat(Http.post(url + "0", paid).status()).isEqualTo(404);
      assertThat(Http.post(url, "x".repeat(20_000)).status()).isEqualTo(413);
      assertThat(Http.post(url, paid).text()).isEqualTo("success");
      assertThat(stack.redis().client().ttl(key)).isPositive();
      calledBack.countDown();

      String passed = "switchback_probe_verdict{probe_type=\"trade\",verdict=\"passed\"}";
      eventually(() -> assertThat(stack.metric(passed)).isOne());
      assertThat(other.received()).extracting(Received::target).containsExactly("/orders", "/pay");
    }
  }

  @Test
  void aDegradedOrRampingChannelStaysSoAcrossARestartAndAReload() {
    stack.configure("health: {ramp: 1h}").startDaemon();
    providers.fail("wechat", "bank");
    awaitState("wechat", "DEGRADED");
    awaitState("bank", "DEGRADED");
    providers.heal();
    providers.fail("wechat");
    awaitState("bank", "RAMPING");
    List<JsonNode> since = status(stack).path("channels").findValues("since_ms");
    assertThat(since).hasSize(3);

    stack.stopDaemon();
    stack.startDaemon();
    stack.configure("{health: {window: 2s}, channels: {extra: {weight: 5}}}").reload();

    eventually(() -> assertThat(stack.metric("switchback_leader")).isOne());
    eventually(() -> assertThat(stack.redis().client().exists("hc:channel:extra")).isTrue());
    consistently(
        TEN_PROBES,
        () -> assertThat(states()).containsExactly("DEGRADED", "ACTIVE", "RAMPING", "UNKNOWN"));
    assertThat(status(stack).path("channels").findValues("since_ms")).containsAll(since);
  }

  @Test
  void aRemovedChannelLeavesTheGaugesThatAlertsRead() {
    stack.startDaemon();
    awaitState("bank", "ACTIVE");

    stack.configure("channels: {bank: ~}").reload();

    for (String gauge :
        List.of("payment_channel_alive", "switchback_channel_state", "switchback_probe_verdict")) {
      eventually(() -> assertThat(stack.metric(gauge + "{channel=\"bank\"}")).isNaN());
      assertThat(stack.metric(gauge + "{channel=\"wechat\"}")).isNotNaN();
    }
  }

  @Test
  void aLeaderCutOffFromTheProvidersDegradesNothingUntilItIsTheOnlyDaemon() {
    stack.startDaemon();
    eventually(() -> assertThat(stack.metric("switchback_leader")).isOne());
    try (Providers reachable = new Providers();
        Stack second = stack.sibling(reachable.config()).startDaemon()) {
      String passing = "switchback_probe_verdict{verdict=\"passed\"}";
      eventually(() -> assertThat(second.metric(passing)).isEqualTo(6));
      eventually(() -> assertThat(states()).containsOnly("ACTIVE"));

      providers.close();

      eventually(() -> assertThat(stack.metric("payment_channel_fail_rate")).isEqualTo(3));
      consistently(TEN_PROBES, () -> assertThat(states()).containsOnly("ACTIVE"));
      assertThat(stack.redis().client().xlen("hc:switch_events")).isZero();

      reachable.fail("bank");
      eventually(() -> assertThat(states()).containsExactly("ACTIVE", "ACTIVE", "DEGRADED"));
    }
    eventually(() -> assertThat(states()).containsOnly("DEGRADED"));
  }
}
