package dev.switchback.system.live;

import static dev.switchback.system.harness.Eventually.consistently;
import static dev.switchback.system.harness.Eventually.eventually;
import static dev.switchback.system.live.Checkouts.ERROR;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.switchback.system.harness.Backend;
import dev.switchback.system.harness.Reply;
import dev.switchback.system.harness.Stack;
import dev.switchback.system.routing.Routed;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** What the daemon and the other gateways make of one gateway's ejection. */
class EjectionRecoveryTest {
  private static final String RARE_PROBES =
      "health: {probe_interval: 1h, window: 1h, fast_interval: 50ms}";

  @AutoClose private final Backend provider = Backend.start();

  @AutoClose
  private final Stack stack =
      Stack.create(
          """
          channels:
            wechat: {weight: 50, probes: {tcp: {address: "127.0.0.1:%d"}, http: {url: "%s"}}}
            alipay: {weight: 30}
            bank: {weight: 20}
          """
              .formatted(provider.port(), provider.url()));

  private final Checkouts checkouts = new Checkouts(stack);

  private void start(String yaml) {
    stack.configure(yaml).start();
    awaitState("ACTIVE");
  }

  @Test
  void anEjectionTakesTheChannelOutEverywhereWhileItsProbesPassUntilAnOperatorRestoresIt() {
    start(RARE_PROBES);
    try (Stack other = stack.sibling("").startGateway()) {
      checkouts.answer(() -> ERROR, "wechat");
      checkouts.payUntilEjected("wechat");
      checkouts.heal();

      awaitReason("ejected by live traffic");
      eventually(() -> assertThat(Routed.channels(other)).containsOnly("alipay", "bank"));
      eventually(() -> assertThat(provider.received()).hasSizeGreaterThan(1));
      consistently(
          Duration.ofSeconds(1), () -> assertThat(checkouts.channels()).doesNotContain("wechat"));
      assertThat(stack.metric("payment_channel_alive{channel=\"wechat\"}")).isZero();

      Routed.run(stack, "restore", "wechat", "--now");
      eventually(() -> assertThat(checkouts.channels()).contains("wechat"));
      eventually(() -> assertThat(Routed.channels(other)).contains("wechat"));
      assertThat(checkouts.ejections("wechat")).isOne();
    }
  }

  @Test
  void anEjectionMadeWhileRedisWasDownArrivesWhenItIsBack() {
    start(RARE_PROBES);
    stack.allowLog("Redis").redis().kill();
    checkouts.answer(() -> ERROR, "wechat");
    checkouts.payUntilEjected("wechat");

    stack.redis().restart();

    consistently(
        Duration.ofSeconds(1), () -> assertThat(checkouts.channels()).doesNotContain("wechat"));
    awaitReason("ejected by live traffic");
    assertThat(checkouts.channels()).doesNotContain("wechat");
  }

  @Test
  void oneFailedPaymentBringsTheProbesForwardAndTheyTakeTheChannelOut() {
    start(RARE_PROBES);
    provider.answer(request -> Reply.status(503));
    checkouts.answer(() -> ERROR, "wechat");

    eventually(() -> assertThat(checkouts.pay("/payments").status()).isEqualTo(500));

    awaitReason("HTTP probe failing");
    assertThat(checkouts.sentTo("wechat")).isOne();
  }

  @Test
  void anEjectedChannelEarnsItsWayBackInStagesAndWaitsTwiceAsLongAfterARelapse() {
    start(
        "health: {probe_interval: 100ms, recovery: {tcp: 2, http: 2}, ramp: 1s, relapse_wait: 1s}");
    checkouts.answer(() -> ERROR, "wechat");
    checkouts.payUntilEjected("wechat");
    checkouts.payUntilEjected("wechat");
    checkouts.heal();

    eventually(() -> assertThat(changes("RAMPING")).hasSize(2));
    awaitState("ACTIVE");

    eventually(() -> assertThat(checkouts.channels()).contains("wechat"));
    List<Long> out = changes("DEGRADED");
    List<Long> recovering = changes("RECOVERING");
    assertThat(out).hasSize(2);
    assertThat(recovering.get(0) - out.get(0)).isGreaterThanOrEqualTo(1000);
    assertThat(recovering.get(1) - out.get(1)).isGreaterThanOrEqualTo(2000);
    assertThat(changes("RAMPING").get(1)).isGreaterThan(recovering.get(1));
  }

  @Test
  void probesReturnToTheirUsualPaceOnceAnEjectionIsOver() {
    start(RARE_PROBES);
    checkouts.answer(() -> ERROR, "wechat");
    checkouts.payUntilEjected("wechat");
    checkouts.heal();
    awaitReason("ejected by live traffic");

    Routed.run(stack, "restore", "wechat", "--now");

    eventually(
        () -> {
          provider.clear();
          consistently(Duration.ofMillis(1500), () -> assertThat(provider.received()).isEmpty());
        });
  }

  /** When wechat entered the state, oldest first. */
  private List<Long> changes(String state) {
    JsonNode events = stack.api("GET", "/v1/events", null).json().path("events");
    return events
        .valueStream()
        .filter(event -> event.path("channel").asText().equals("wechat"))
        .filter(event -> event.path("state").asText().equals(state))
        .filter(event -> !event.path("was").asText().equals(state))
        .map(event -> event.path("at_ms").asLong())
        .sorted(Comparator.naturalOrder())
        .toList();
  }

  private void awaitState(String state) {
    eventually(() -> assertThat(Routed.state(stack, "wechat")).isEqualTo(state));
  }

  private void awaitReason(String reason) {
    eventually(
        () -> {
          JsonNode wechat = Routed.channel(stack, "wechat");
          assertThat(wechat.path("state").asText()).isEqualTo("DEGRADED");
          assertThat(wechat.path("reason").asText()).contains(reason);
        });
  }
}
