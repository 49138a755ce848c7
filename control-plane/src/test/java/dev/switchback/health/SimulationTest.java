package dev.switchback.health;

import static dev.switchback.health.Cluster.Reply.FAIL;
import static dev.switchback.health.Cluster.Reply.HANG;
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
import dev.switchback.routing.ChannelState;
import dev.switchback.routing.Verdict;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Random outages, ejections, restarts and cut-off daemons. The seed replays a run. */
class SimulationTest {
  private static final Map<ChannelState, Set<ChannelState>> LEGAL =
      Map.of(
          UNKNOWN, Set.of(ACTIVE, DEGRADED),
          ACTIVE, Set.of(UNKNOWN, DEGRADED),
          DEGRADED, Set.of(RECOVERING),
          RECOVERING, Set.of(RAMPING, DEGRADED),
          RAMPING, Set.of(ACTIVE, UNKNOWN, DEGRADED));
  private static final List<String> DAEMONS = List.of("a", "b", "c");
  private static final List<Reply> FAULTS =
      List.of(FAIL, HANG, Reply.of(ProbeStatus.RATE_LIMITED), Reply.of(ProbeStatus.CREDENTIALS));

  private final Cluster cluster =
      new Cluster(
          "probe_interval: 1s, window: 6s, trade_interval: 12s, ramp: 5s, max_relapse_wait: 20s",
          TCP,
          HTTP,
          TRADE);
  private Reply fault = PASS;
  private ProbeType faultyProbe = TCP;
  private double faultRate;
  private String cutOff = "";

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3, 4, 5, 6, 7, 8})
  void onlyLegalStepsAreTakenAHealthyChannelStaysAndAllConverges(long seed) {
    Random random = new Random(seed);
    DAEMONS.forEach(cluster::start);
    cluster.world =
        call -> {
          if (call.daemon().equals(cutOff)) {
            return FAIL;
          }
          boolean hit = call.channel().equals("wechat") && call.type() == faultyProbe;
          return hit && random.nextDouble() < faultRate ? fault : PASS;
        };
    cluster.run(5);

    for (int event = 0; event < 30; event++) {
      disturb(random);
      for (int second = random.nextInt(25); second >= 0; second--) {
        cluster.run(1);
        Verdict verdict = cluster.verdict("wechat");
        boolean out = verdict.state() == DEGRADED || verdict.state() == RECOVERING;
        assertThat(verdict.factor()).isBetween(out ? 0 : 0.01, out ? 0.0 : 1.0);
      }
    }
    calmDown();

    assertThat(cluster.changes).allMatch(change -> LEGAL.get(change.from()).contains(change.to()));
    assertThat(cluster.history("wechat")).contains(DEGRADED).endsWith(ACTIVE);
    assertThat(cluster.verdict("wechat").factor()).isEqualTo(1);
    assertThat(cluster.history("alipay")).containsExactly(ACTIVE);
  }

  private void disturb(Random random) {
    cluster.redisUp = true;
    switch (random.nextInt(7)) {
      case 0 -> {
        fault = pick(FAULTS, random);
        faultyProbe = pick(List.of(TCP, HTTP, TRADE), random);
        faultRate = pick(List.of(0.1, 0.5, 1.0), random);
      }
      case 1 -> faultRate = 0;
      case 2 -> cluster.eject("wechat");
      case 3 -> cluster.start(pick(DAEMONS, random));
      case 4 -> cutOff = cutOff.isEmpty() ? pick(DAEMONS, random) : "";
      case 5 -> cluster.redisUp = false;
      default -> cluster.paymentFails("wechat");
    }
  }

  private void calmDown() {
    faultRate = 0;
    cutOff = "";
    cluster.redisUp = true;
    cluster.run(120);
  }

  private static <T> T pick(List<T> choices, Random random) {
    return choices.get(random.nextInt(choices.size()));
  }
}
