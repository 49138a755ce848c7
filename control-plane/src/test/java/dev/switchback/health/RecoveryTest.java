package dev.switchback.health;

import static dev.switchback.health.Cluster.Reply.FAIL;
import static dev.switchback.health.Cluster.Reply.PASS;
import static dev.switchback.health.probe.ProbeType.HTTP;
import static dev.switchback.health.probe.ProbeType.TCP;
import static dev.switchback.health.probe.ProbeType.TRADE;
import static dev.switchback.routing.ChannelState.ACTIVE;
import static dev.switchback.routing.ChannelState.DEGRADED;
import static dev.switchback.routing.ChannelState.RAMPING;
import static dev.switchback.routing.ChannelState.RECOVERING;
import static dev.switchback.routing.ChannelState.UNKNOWN;
import static org.assertj.core.api.Assertions.assertThat;

import dev.switchback.health.Cluster.Reply;
import dev.switchback.health.probe.ProbeStatus;
import dev.switchback.health.probe.ProbeType;
import dev.switchback.routing.ChannelDetail.Stage;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class RecoveryTest {
  private final Cluster cluster = new Cluster("", TCP, HTTP, TRADE);

  @BeforeEach
  void warmUp() {
    cluster.run(60);
  }

  @Test
  void recoveryTakesTenTcpPassesThenFiveHttpThenATrade() {
    breakAndMend();
    cluster.runUntil("wechat", RECOVERING);

    assertThat(runStage(0, TCP)).isEqualTo(10);
    assertThat(cluster.detail("wechat").recovery())
        .containsExactly(
            new Stage("tcp", 10, 10), new Stage("http", 0, 5), new Stage("trade", 0, 1));
    assertThat(runStage(1, HTTP)).isEqualTo(5);
    assertThat(cluster.verdict("wechat").factor()).isZero();
    cluster.calls.clear();
    cluster.runUntil("wechat", RAMPING);
    assertThat(cluster.count("wechat", TRADE)).isEqualTo(1);
  }

  @Test
  void theRampClimbsFromATenthToAllInAMinute() {
    breakAndMend();
    cluster.runUntil("wechat", RAMPING);
    Set<Double> factors = new LinkedHashSet<>();

    double seconds =
        cluster.runUntil(
            () -> {
              factors.add(cluster.verdict("wechat").factor());
              return cluster.verdict("wechat").state() == ACTIVE;
            });

    assertThat(factors).containsExactly(0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0);
    assertThat(seconds).isBetween(60.0, 60.5);
  }

  @Test
  void aFailureStartsTheStageAgainUntilItsDeadline() {
    breakAndMend();
    cluster.runUntil("wechat", RECOVERING);
    AtomicInteger calls = new AtomicInteger();
    cluster.world = call -> isWechat(call, TCP) && calls.incrementAndGet() % 8 == 0 ? FAIL : PASS;

    assertThat(cluster.runUntil("wechat", DEGRADED)).isBetween(200.0, 200.5);
    assertThat(cluster.verdict("wechat").reason())
        .isEqualTo("recovery missed the deadline of its TCP stage; out for at least 30s");
  }

  @Test
  void aProbeWithWrongCredentialsCannotKeepAChannelOutForGood() {
    breakAndMend();
    cluster.world = call -> isWechat(call, HTTP) ? Reply.of(ProbeStatus.CREDENTIALS) : PASS;

    cluster.runUntil("wechat", UNKNOWN);

    assertThat(cluster.history("wechat"))
        .containsExactly(ACTIVE, DEGRADED, RECOVERING, RAMPING, UNKNOWN);
  }

  @Test
  void passingProbesDoNotUndoAnEjectionAndEachRelapseWaitsLonger() {
    List<Long> waits = new ArrayList<>();
    for (int relapse = 0; relapse < 7; relapse++) {
      cluster.eject("wechat");
      cluster.runUntil("wechat", DEGRADED);
      assertThat(cluster.verdict("wechat").liveOnly()).isTrue();
      waits.add((long) cluster.runUntil("wechat", RECOVERING));
      cluster.runUntil("wechat", RAMPING);
    }

    assertThat(waits).containsExactly(30L, 60L, 120L, 240L, 480L, 900L, 900L);
  }

  @Test
  void relapsesAreForgottenAfterAQuarterOfAnHourOfFullService() {
    List<Boolean> waited = new ArrayList<>();
    for (int minutesActive : List.of(0, 14, 15)) {
      cluster.run(minutesActive * 60L);
      breakAndMend();
      waited.add(cluster.runUntil("wechat", RECOVERING) >= 30);
      cluster.runUntil("wechat", ACTIVE);
    }

    assertThat(waited).containsExactly(false, true, false);
  }

  @Test
  void anEjectedChannelIsNoLastResortOnceItsProbesFailToo() {
    cluster.eject("wechat");
    cluster.world = call -> isWechat(call, HTTP) ? FAIL : PASS;

    cluster.run(15);

    assertThat(cluster.verdict("wechat").liveOnly()).isFalse();
    assertThat(cluster.verdict("wechat").reason()).startsWith("HTTP probe failing");
  }

  @Test
  void aChannelWithNoProbesRecoversByWaitingAndRamping() {
    Cluster bare = new Cluster("");
    bare.eject("wechat");
    bare.runUntil("wechat", DEGRADED);

    assertThat(bare.runUntil("wechat", RAMPING)).isBetween(30.0, 30.5);
    assertThat(bare.runUntil("wechat", UNKNOWN)).isBetween(60.0, 60.5);
    assertThat(bare.verdict("wechat").factor()).isEqualTo(1);
  }

  @Test
  void restoreNowSkipsRecoveryAndForgetsTheWindow() {
    breakAndMend();

    cluster.restoreNow("wechat");
    cluster.run(60);

    assertThat(cluster.history("wechat")).containsExactly(ACTIVE, DEGRADED, ACTIVE);
    assertThat(cluster.verdict("wechat").restoreId()).isNotNull();
  }

  @Test
  void aRestoredChannelThatIsStillBrokenIsDegradedAgain() {
    cluster.world = call -> isWechat(call, TCP) ? FAIL : PASS;
    cluster.runUntil("wechat", DEGRADED);

    cluster.restoreNow("wechat");
    cluster.runUntil("wechat", ACTIVE);

    assertThat(cluster.runUntil("wechat", DEGRADED)).isLessThan(2);
  }

  @Test
  void aRestartKeepsTheWaitAndTheStage() {
    cluster.eject("wechat");
    cluster.runUntil("wechat", DEGRADED);
    cluster.run(20);

    cluster.start("a");
    assertThat(cluster.runUntil("wechat", RECOVERING)).isBetween(10.0, 10.5);
    runStage(0, TCP);
    cluster.start("a");
    cluster.run(1);

    assertThat(cluster.detail("wechat").recovery()).contains(new Stage("tcp", 10, 10));
  }

  @Test
  void aChangeOfSettingsKeepsTheStateAndSkipsAStageWhoseProbeIsGone() {
    breakAndMend();
    cluster.runUntil("wechat", RECOVERING);

    cluster.configure("recovery: {http: 2}, ramp: 0", HTTP);
    cluster.run(1);

    assertThat(cluster.detail("wechat").recovery()).containsExactly(new Stage("http", 0, 2));
    cluster.runUntil("wechat", ACTIVE);
    assertThat(cluster.history("wechat")).containsExactly(ACTIVE, DEGRADED, RECOVERING, ACTIVE);
  }

  private void breakAndMend() {
    cluster.world = call -> isWechat(call, TCP) ? FAIL : PASS;
    cluster.runUntil("wechat", DEGRADED);
    cluster.world = call -> PASS;
  }

  /** Returns how many of the stage's probes it took, with any that was under way as it began. */
  private long runStage(int index, ProbeType type) {
    cluster.calls.removeIf(call -> call.at().isBefore(cluster.now()));
    cluster.runUntil(
        () -> {
          Stage stage = cluster.detail("wechat").recovery().get(index);
          return stage.passed() == stage.needed();
        });
    return cluster.count("wechat", type);
  }

  private static boolean isWechat(Cluster.Call call, ProbeType type) {
    return call.channel().equals("wechat") && call.type() == type;
  }
}
