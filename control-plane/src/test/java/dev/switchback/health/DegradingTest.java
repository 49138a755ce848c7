package dev.switchback.health;

import static dev.switchback.health.Cluster.Reply.FAIL;
import static dev.switchback.health.Cluster.Reply.HANG;
import static dev.switchback.health.Cluster.Reply.PASS;
import static dev.switchback.health.probe.ProbeType.HTTP;
import static dev.switchback.health.probe.ProbeType.TCP;
import static dev.switchback.health.probe.ProbeType.TRADE;
import static dev.switchback.routing.ChannelState.ACTIVE;
import static dev.switchback.routing.ChannelState.DEGRADED;
import static dev.switchback.routing.ChannelState.UNKNOWN;
import static org.assertj.core.api.Assertions.assertThat;

import dev.switchback.health.Cluster.Reply;
import dev.switchback.health.probe.ProbeStatus;
import dev.switchback.health.probe.ProbeType;
import dev.switchback.routing.Verdict;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class DegradingTest {
  private final Cluster cluster = new Cluster("", TCP, HTTP, TRADE);

  @BeforeEach
  void warmUp() {
    cluster.run(120);
    cluster.calls.clear();
  }

  @Test
  void aHealthyChannelIsProbedEveryFiveSecondsAndTradedEveryMinute() {
    cluster.run(120);

    assertThat(cluster.history("wechat")).containsExactly(ACTIVE);
    assertThat(cluster.verdict("wechat").factor()).isEqualTo(1);
    assertThat(cluster.count("wechat", TCP)).isEqualTo(24);
    assertThat(cluster.count("wechat", HTTP)).isEqualTo(24);
    assertThat(cluster.count("wechat", TRADE)).isEqualTo(2);
  }

  @Test
  void passingTcpProbesCannotHideFailingHttpOnes() {
    wechatAnswers(HTTP, FAIL);

    assertThat(cluster.runUntil("wechat", DEGRADED)).isLessThan(10);
    assertThat(cluster.verdict("wechat").reason()).startsWith("HTTP probe failing: provider down");
    assertThat(cluster.verdict("wechat").factor()).isZero();
    assertThat(cluster.detail("wechat").failRate()).isGreaterThanOrEqualTo(0.6);
    cluster.run(300);
    assertThat(cluster.history("wechat")).containsExactly(ACTIVE, DEGRADED);
    assertThat(cluster.history("alipay")).containsExactly(ACTIVE);
  }

  @Test
  void whileTcpFailsTheDeeperProbesAreSkippedAndTheHasteEnds() {
    wechatAnswers(TCP, FAIL);
    cluster.runUntil("wechat", DEGRADED);
    cluster.calls.clear();

    cluster.run(120);

    assertThat(cluster.count("wechat", TCP)).isEqualTo(24);
    assertThat(cluster.count("wechat", HTTP) + cluster.count("wechat", TRADE)).isZero();
  }

  @Test
  void aHangingProbeNeitherOverlapsItselfNorDelaysAnother() {
    wechatAnswers(HTTP, new Reply(ProbeStatus.DOWN, Duration.ofSeconds(20)));

    cluster.run(60);

    assertThat(cluster.count("wechat", HTTP)).isEqualTo(3);
    assertThat(cluster.count("wechat", TCP)).isEqualTo(12);
    assertThat(cluster.count("alipay", HTTP)).isEqualTo(12);
  }

  @Test
  void oneFailureCostsSomeWeightUntilItLeavesTheWindow() {
    AtomicInteger failures = new AtomicInteger(1);
    cluster.world = call -> isWechat(call, HTTP) && failures.getAndDecrement() > 0 ? FAIL : PASS;

    cluster.run(10);
    assertThat(cluster.verdict("wechat").factor()).isEqualTo(0.86);

    cluster.run(30);
    assertThat(cluster.verdict("wechat").factor()).isEqualTo(1);
    assertThat(cluster.history("wechat")).containsExactly(ACTIVE);
  }

  @Test
  void failuresBelowTheThresholdNeverDegrade() {
    AtomicInteger calls = new AtomicInteger();
    cluster.world = call -> isWechat(call, HTTP) && calls.getAndIncrement() % 5 < 2 ? FAIL : PASS;

    cluster.run(600);

    assertThat(cluster.history("wechat")).containsExactly(ACTIVE);
  }

  @Test
  void theThirdFailedTradeDegradesAndOnlyAPassingOneLetsRecoveryStart() {
    wechatAnswers(TRADE, FAIL);

    cluster.runUntil("wechat", DEGRADED);
    assertThat(cluster.count("wechat", TRADE)).isEqualTo(3);
    cluster.start("a");
    cluster.run(600);

    assertThat(cluster.history("wechat")).containsExactly(ACTIVE, DEGRADED);
  }

  @Test
  void aFailedPaymentStartsProbingAtOnce() {
    cluster.run(1);
    wechatAnswers(HTTP, FAIL);
    cluster.calls.clear();

    cluster.paymentFails("wechat");

    assertThat(cluster.runUntil(() -> cluster.count("wechat", HTTP) > 0)).isLessThan(0.5);
    assertThat(cluster.runUntil("wechat", DEGRADED)).isLessThan(5);
  }

  @Test
  void endlessFailedPaymentsProbeOnceASecondAndTradeNoMore() {
    for (int tenth = 0; tenth < 600; tenth++) {
      cluster.paymentFails("wechat");
      cluster.step();
    }

    assertThat(cluster.count("wechat", HTTP)).isEqualTo(60);
    assertThat(cluster.count("wechat", TRADE)).isEqualTo(1);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "probe_interval: 100ms, window: 1s",
        "probe_interval: 1s, window: 1s",
        "probe_interval: 1m, window: 1ms",
        "probe_interval: 5s, window: 5m",
        "min_samples: 50, fail_rate: 1"
      })
  void aHangingChannelIsDegradedWhateverTheIntervalAndWindow(String settings) {
    Cluster custom = new Cluster(settings, HTTP);
    custom.run(60);

    custom.world = call -> HANG;

    assertThat(custom.runUntil("wechat", DEGRADED)).isLessThan(300);
  }

  @Test
  void fromAColdStartItTakesThreeFailures() {
    Cluster cold = new Cluster("", HTTP);
    cold.world = call -> FAIL;

    cold.runUntil("wechat", DEGRADED);

    assertThat(cold.count("wechat", HTTP)).isEqualTo(3);
    assertThat(cold.history("wechat")).containsExactly(DEGRADED);
  }

  @ParameterizedTest
  @EnumSource(names = {"CREDENTIALS", "RATE_LIMITED", "REJECTED", "INCONCLUSIVE"})
  void aFaultOfTheProbeIsNamedAndLeavesTheChannelServing(ProbeStatus outcome) {
    wechatAnswers(HTTP, Reply.of(outcome));

    cluster.run(120);

    assertThat(cluster.history("wechat")).containsExactly(ACTIVE, UNKNOWN);
    assertThat(cluster.verdict("wechat").factor()).isEqualTo(1);
    assertThat(cluster.verdict("wechat").reason()).isEqualTo("HTTP probe: " + outcome.meaning());
  }

  @Test
  void aRateLimitedProbeSlowsDown() {
    wechatAnswers(HTTP, Reply.of(ProbeStatus.RATE_LIMITED));

    cluster.run(120);

    assertThat(cluster.count("wechat", HTTP)).isEqualTo(6);
  }

  @Test
  void anOccasionalDecoyChangesNothing() {
    Verdict before = cluster.verdict("wechat");
    AtomicInteger calls = new AtomicInteger();
    cluster.world =
        call ->
            isWechat(call, HTTP) && calls.getAndIncrement() % 2 == 0
                ? Reply.of(ProbeStatus.INCONCLUSIVE)
                : PASS;

    cluster.run(120);

    assertThat(cluster.verdict("wechat")).isEqualTo(before);
  }

  private void wechatAnswers(ProbeType type, Reply reply) {
    cluster.world = call -> isWechat(call, type) ? reply : PASS;
  }

  private static boolean isWechat(Cluster.Call call, ProbeType type) {
    return call.channel().equals("wechat") && call.type() == type;
  }
}
