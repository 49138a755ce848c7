package dev.switchback.system.live;

import static dev.switchback.system.harness.Eventually.consistently;
import static dev.switchback.system.harness.Eventually.eventually;
import static dev.switchback.system.live.Checkouts.ERROR;
import static org.assertj.core.api.Assertions.assertThat;

import dev.switchback.system.harness.Answer;
import dev.switchback.system.harness.Backend;
import dev.switchback.system.harness.Http;
import dev.switchback.system.harness.Reply;
import dev.switchback.system.harness.Stack;
import dev.switchback.system.routing.Routed;
import java.time.Duration;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A wallet's route, which has one channel and nowhere else to go. */
class LastResortTest {
  @AutoClose private final Backend provider = Backend.start();

  @AutoClose
  private final Stack stack =
      Stack.create(
          """
          health: {probe_interval: 50ms, fast_interval: 50ms}
          redis: {timeout: 20s}
          channels:
            wechat: {probes: {http: {url: "%s"}}}
            bank: {}
          routes: [{name: wallet, match: {path: /wallet}, action: pay, channels: [wechat]}]
          """
              .formatted(provider.url()));

  private final Checkouts checkouts = new Checkouts(stack);

  @BeforeEach
  void start() {
    stack.start();
    checkouts.heal();
  }

  private Answer pay() {
    return Http.post(stack.gateway("/wallet"), "{}", "Idempotency-Key", "k" + UUID.randomUUID());
  }

  private void assertPayments(int count, int status) {
    assertThat(Stream.generate(this::pay).limit(count))
        .extracting(Answer::status)
        .containsOnly(status);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void itPaysWhileOnlyItsProbesFailAndGetsOneTrialASecondOnceItsPaymentsFailToo(boolean live) {
    stack.configure("gateway: {live_health: " + live + "}").reload();
    provider.answer(request -> Reply.status(500));
    eventually(() -> assertThat(Routed.state(stack, "wechat")).isEqualTo("DEGRADED"));
    eventually(() -> assertThat(checkouts.channels()).containsOnly("bank"));
    assertPayments(60, 200);

    checkouts.answer(() -> ERROR, "wechat");
    eventually(() -> assertThat(pay().status()).isEqualTo(503));
    stack.backend().clear();
    long started = System.nanoTime();
    consistently(Duration.ofMillis(2500), () -> assertThat(pay().status()).isIn(500, 503));
    long seconds = Duration.ofNanos(System.nanoTime() - started).toSeconds();
    assertThat(checkouts.sentTo("wechat")).isBetween(1L, seconds + 1);
    assertThat(stack.cli("explain", "/wallet", "-H", "Idempotency-Key: k", "-d", "{}").out())
        .contains("503", "its payments fail too");

    checkouts.heal();
    eventually(() -> assertPayments(20, 200));
  }

  @Test
  void routesThatShareANameAreOneSeriesWhichFailsIfAnyOfThemDoes() {
    stack
        .configure(
            """
            routes:
              - {name: wallet, match: {path: /first}, channels: [bank]}
              - {name: wallet, match: {path: /wallet}, action: pay, channels: [wechat]}
              - {name: wallet, match: {path: /last}, channels: [bank]}
            """)
        .reload();
    checkouts.answer(() -> ERROR, "wechat");
    eventually(
        () -> {
          pay();
          assertThat(stack.metric("switchback_route_failing{route=\"wallet\"}")).isOne();
        });

    assertThat(Http.get(stack.admin("/metrics")).text().lines())
        .filteredOn(line -> line.startsWith("switchback_route_") && line.contains("\"wallet\""))
        .map(line -> line.substring(0, line.indexOf('{')))
        .containsExactlyInAnyOrder(
            "switchback_route_failing",
            "switchback_route_without_channel",
            "switchback_route_channels_serving",
            // Once for each of the two channels.
            "switchback_route_channel_declining",
            "switchback_route_channel_declining");
  }

  @Test
  void failingPaymentsAloneRefuseNobodyAndAreReportedUntilOneWorks() {
    checkouts.answer(() -> ERROR, "wechat");

    eventually(
        () -> {
          pay();
          assertThat(stack.metric("switchback_route_failing{route=\"wallet\"}")).isOne();
        });
    assertPayments(20, 500);

    checkouts.heal();
    assertPayments(20, 200);
    eventually(() -> assertThat(stack.metric("switchback_route_failing")).isZero());
  }
}
