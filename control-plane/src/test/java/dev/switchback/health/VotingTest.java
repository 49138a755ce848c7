package dev.switchback.health;

import static dev.switchback.health.Cluster.Reply.FAIL;
import static dev.switchback.health.Cluster.Reply.PASS;
import static dev.switchback.health.probe.ProbeType.HTTP;
import static dev.switchback.health.probe.ProbeType.TCP;
import static dev.switchback.routing.ChannelState.ACTIVE;
import static dev.switchback.routing.ChannelState.DEGRADED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.switchback.health.Cluster.Reply;
import dev.switchback.health.probe.ProbeStatus;
import dev.switchback.routing.ChannelDetail.Stage;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class VotingTest {
  private final Cluster cluster = new Cluster("", TCP, HTTP);

  @BeforeEach
  void startASecondDaemon() {
    cluster.start("b");
    cluster.run(60);
  }

  @Test
  void aLeaderCutOffFromTheProvidersDegradesNothing() {
    cluster.world = call -> call.daemon().equals("a") ? FAIL : PASS;

    cluster.run(120);

    assertThat(cluster.changes).extracting(Cluster.Change::to).containsOnly(ACTIVE);
    assertThat(cluster.verdict("wechat").factor()).isEqualTo(1);
  }

  @Test
  void aLeaderThatIsCutOffStillActsOnWhatTheOthersSee() {
    cluster.world = call -> call.daemon().equals("a") || isWechat(call) ? FAIL : PASS;
    cluster.runUntil("wechat", DEGRADED);

    cluster.world = call -> call.daemon().equals("a") ? FAIL : PASS;
    cluster.runUntil("wechat", ACTIVE);

    assertThat(cluster.history("alipay")).containsExactly(ACTIVE);
  }

  @Test
  void aDaemonThatIsCutOffBreaksNoTie() {
    cluster.start("c");
    cluster.world =
        call ->
            call.daemon().equals("a") || (call.daemon().equals("b") && isWechat(call))
                ? FAIL
                : PASS;

    cluster.run(120);

    assertThat(cluster.history("wechat")).containsExactly(ACTIVE);
  }

  @Test
  void twoOfThreeDegradeAChannel() {
    cluster.start("c");
    cluster.world = call -> isWechat(call) && !call.daemon().equals("a") ? FAIL : PASS;

    assertThat(cluster.runUntil("wechat", DEGRADED)).isLessThan(10);
  }

  @Test
  void whenEveryDaemonSeesEveryChannelFailAllAreDegraded() {
    cluster.world = call -> FAIL;

    cluster.run(10);

    assertThat(cluster.history("wechat")).endsWith(DEGRADED);
    assertThat(cluster.history("alipay")).endsWith(DEGRADED);
  }

  @Test
  void aDaemonLeftAloneBelievesItself() {
    cluster.world = call -> call.daemon().equals("a") ? FAIL : PASS;
    cluster.run(30);

    cluster.stop("b");

    assertThat(cluster.runUntil("wechat", DEGRADED)).isBetween(4.5, 6.0);
    assertThat(cluster.history("alipay")).endsWith(DEGRADED);
  }

  @Test
  void afterAnOutageOfRedisTheFirstDaemonBackWaitsForTheOthers() {
    cluster.world = call -> call.daemon().equals("a") ? FAIL : PASS;
    cluster.redisUp = false;
    cluster.run(60);

    cluster.redisUp = true;
    cluster.run(30);

    assertThat(cluster.changes).extracting(Cluster.Change::to).containsOnly(ACTIVE);
  }

  @Test
  void aDaemonWithWrongCredentialsAbstains() {
    cluster.world =
        call -> {
          if (call.type() == TCP || !isWechat(call)) {
            return PASS;
          }
          return call.daemon().equals("a") ? Reply.of(ProbeStatus.CREDENTIALS) : FAIL;
        };

    assertThat(cluster.runUntil("wechat", DEGRADED)).isLessThan(10);
  }

  @Test
  void aNewLeaderCarriesOnWithTheCountOfPasses() {
    cluster.eject("wechat");
    cluster.runUntil(() -> cluster.detail("wechat").recovery().contains(new Stage("tcp", 7, 10)));

    cluster.stop("a");
    cluster.run(1);

    assertThat(cluster.detail("wechat").recovery()).contains(new Stage("tcp", 7, 10));
  }

  private static boolean isWechat(Cluster.Call call) {
    return call.channel().equals("wechat");
  }
}
