package dev.switchback.system.routing;

import static dev.switchback.routing.ChannelState.ACTIVE;
import static dev.switchback.routing.ChannelState.DEGRADED;
import static dev.switchback.system.routing.Leader.verdict;
import static dev.switchback.system.routing.Routed.run;
import static dev.switchback.system.routing.Routed.state;
import static org.assertj.core.api.Assertions.assertThat;

import dev.switchback.json.Json;
import dev.switchback.redis.Script;
import dev.switchback.routing.ChannelDetail;
import dev.switchback.routing.ChannelState;
import dev.switchback.routing.RedisLease;
import dev.switchback.routing.Verdict;
import dev.switchback.system.harness.Stack;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.UnifiedJedis;
import redis.clients.jedis.resps.StreamEntry;

class RoutingStoreTest {
  private static final Script EJECT = Script.load("routing/eject");

  private final Stack stack = Stack.create();
  private final UnifiedJedis redis = stack.redis().client();
  private final Leader leader = new Leader(stack, "one");

  @AfterEach
  void stop() {
    leader.close();
    stack.close();
  }

  @Test
  void onlyAChangedVerdictMakesANewVersion() {
    leader.publish("wechat", verdict(ACTIVE));
    long version = leader.store.status().table().version();

    leader.publish("wechat", verdict(ACTIVE));
    assertThat(leader.store.status().table().version()).isEqualTo(version);
    leader.publish("wechat", verdict(DEGRADED));
    assertThat(leader.store.status().table().version()).isEqualTo(version + 1);
  }

  @Test
  void theChannelKeyCarriesTheContractsFieldsAndFollowsOverrides() {
    ChannelDetail detail = new ChannelDetail(0.25, 12.5, 1_700_000_000_123L, List.of(), List.of());
    leader.store.publish(
        leader.round().term(), Map.of("wechat", verdict(ACTIVE)), Map.of("wechat", detail));

    assertThat(Json.tree(redis.get("hc:channel:wechat")))
        .isEqualTo(
            Json.tree(
                """
                {"alive": true, "state": "ACTIVE", "fail_rate": 0.25, "latency_avg": 12.5,
                 "last_check": 1700000000123}"""));

    run(stack, "degrade", "wechat", "--reason", "drill");
    assertThat(redis.get("hc:channel:wechat")).contains("\"alive\":false", "FORCED_OFF");
    assertThat(redis.ttl("hc:channel:wechat")).isBetween(1L, 15L);
  }

  @Test
  void aSwitchIsRecordedForEachPeerWhenAChannelLeavesAndWhenItReturns() {
    for (ChannelState state :
        List.of(ACTIVE, DEGRADED, ChannelState.RECOVERING, ChannelState.RAMPING, ACTIVE)) {
      leader.publish("wechat", verdict(state));
    }

    assertThat(redis.xrange("hc:switch_events", "-", "+"))
        .map(StreamEntry::getFields)
        .allSatisfy(event -> assertThat(event).containsOnlyKeys("from", "to", "ts", "reason"))
        .map(event -> event.get("from") + ">" + event.get("to"))
        .containsExactly("wechat>alipay", "wechat>bank", "alipay>wechat", "bank>wechat");
    assertThat(run(stack, "events", "--json").json().findValuesAsText("state"))
        .containsExactly("ACTIVE", "RAMPING", "RECOVERING", "DEGRADED", "ACTIVE");
  }

  @Test
  void aDeposedLeaderCannotPublish() {
    long oldTerm = leader.round().term();
    try (Leader other = new Leader(stack, "two")) {
      redis.hset("hc:leader", "until_ms", "9999999999999");
      assertThat(other.round().lease.isLeader()).isFalse();

      redis.hset("hc:leader", "until_ms", "0");
      assertThat(other.round().term()).isGreaterThan(oldTerm);
    }

    assertThat(leader.store.publish(oldTerm, Map.of("wechat", verdict(DEGRADED)), Map.of()))
        .isFalse();
    assertThat(leader.store.read().verdicts()).isEmpty();
  }

  @Test
  void aRestartedDaemonGetsItsLeaseBackAtOnceUnderANewTerm() {
    long oldTerm = leader.round().term();

    try (Leader restarted = new Leader(stack, "one")) {
      assertThat(restarted.round().term()).isGreaterThan(oldTerm);
    }
    assertThat(leader.round().lease.isLeader()).isFalse();
  }

  @Test
  void nobodyLeadsAnEmptiedRedisBeforePuttingTheirCopyBack() {
    leader.publish(
        "wechat", new Verdict(DEGRADED, 0, "down", 1, false, null, null, "{\"relapses\":2}", null));
    long oldTerm = leader.round().term();
    long oldEpoch = leader.store.status().table().epoch();
    redis.flushAll();

    RedisLease hasty = new RedisLease(leader.redis, "two");
    hasty.renew(oldEpoch);
    assertThat(hasty.isLeader()).isFalse();

    try (Leader restarted = new Leader(stack, "one")) {
      assertThat(restarted.round().term()).isGreaterThan(oldTerm);
      assertThat(restarted.store.read().verdicts().get("wechat").memory())
          .isEqualTo("{\"relapses\":2}");
    }
  }

  @Test
  void anOldCopyDoesNotBringBackALiftedOverride() {
    run(stack, "degrade", "wechat", "--reason", "drill");
    try (Leader longStopped = new Leader(stack, "two")) {
      longStopped.round();
      run(stack, "restore", "wechat");
      leader.round();
      redis.flushAll();

      longStopped.round();
      leader.round();
      longStopped.round();
    }

    assertThat(state(stack, "wechat")).isEqualTo("UNKNOWN");
  }

  @Test
  void whatIsWrittenAfterALossWinsOverWhatIsPutBack() {
    run(stack, "degrade", "wechat", "--reason", "drill");
    run(stack, "degrade", "bank", "--reason", "drill");
    leader.round();
    redis.flushAll();

    run(stack, "restore", "wechat");
    leader.round();

    assertThat(state(stack, "wechat")).isEqualTo("UNKNOWN");
    assertThat(state(stack, "bank")).isEqualTo("FORCED_OFF");
  }

  @Test
  void anEjectionHoldsUntilAVerdictAnswersIt() {
    leader.publish("wechat", verdict(ACTIVE));
    assertThat(eject("wechat", "first")).isTrue();
    assertThat(eject("wechat", "the same fault, seen by another gateway")).isFalse();

    leader.publish("wechat", verdict(ACTIVE));
    assertThat(state(stack, "wechat")).isEqualTo("DEGRADED");
    assertThat(leader.store.read().unansweredEjection("wechat").orElseThrow().id())
        .isEqualTo("first");

    leader.publish(
        "wechat", new Verdict(ACTIVE, 1, "recovered", 2, false, "first", null, null, null));
    leader.publish("wechat", verdict(ACTIVE));
    assertThat(state(stack, "wechat")).isEqualTo("ACTIVE");
    assertThat(leader.store.read().ejections()).isEmpty();
  }

  @Test
  void gatewaysTogetherCannotEjectTheLastChannel() {
    assertThat(List.of(eject("wechat", "a"), eject("alipay", "b"), eject("bank", "c")))
        .containsExactly(true, true, false);
  }

  @Test
  void norTheLastOfASharedRouteThoughAnotherRouteHasAChannel() {
    stack.configure(
        "routes: [{match: {path: /cards}, channels: [alipay, bank]}, {match: {path: /large}, channels: [bank]}]");

    assertThat(List.of(eject("bank", "a"), eject("alipay", "b"))).containsExactly(true, false);
  }

  @Test
  void restoreNowLiftsAVerdictAndAnEjectionWithNoDaemon() {
    eject("bank", "a");
    leader.publish("wechat", verdict(DEGRADED));

    run(stack, "restore", "wechat");
    assertThat(state(stack, "wechat")).isEqualTo("DEGRADED");
    run(stack, "restore", "wechat", "--now");
    run(stack, "restore", "bank", "--now");

    assertThat(List.of(state(stack, "wechat"), state(stack, "bank"))).containsOnly("ACTIVE");
    assertThat(leader.store.read().ejections()).isEmpty();
    assertThat(leader.store.read().restores()).containsOnlyKeys("wechat", "bank");
  }

  private boolean eject(String channel, String id) {
    long now = System.currentTimeMillis();
    String topology = Json.write(stack.config().topology().forScripts());
    Map<String, Object> ejection =
        Map.of(
            "id",
            id,
            "gateway",
            "gw",
            "reason",
            "6 failures",
            "relapses",
            0,
            "at_ms",
            now,
            "until_ms",
            now + 60_000);
    return leader.redis.run(EJECT, topology, channel, Json.write(ejection)).equals(1L);
  }
}
