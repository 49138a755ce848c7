package dev.switchback.system.ha;

import static dev.switchback.system.harness.Eventually.consistently;
import static dev.switchback.system.harness.Eventually.eventually;
import static dev.switchback.system.routing.Routed.channel;
import static dev.switchback.system.routing.Routed.run;
import static dev.switchback.system.routing.Routed.state;
import static dev.switchback.system.routing.Routed.status;
import static org.assertj.core.api.Assertions.assertThat;

import dev.switchback.harness.Program;
import dev.switchback.system.harness.PostgresDatabase;
import dev.switchback.system.harness.Reply;
import dev.switchback.system.harness.Stack;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class LeaderChangeTest {
  private static final String CONFIG =
      """
      health: {probe_interval: 100ms, window: 1s, recovery: {http: 2}, ramp: 0, relapse_wait: 100ms}
      channels:
        wechat: {weight: 50, probes: {http: {url: "$BACKEND/health"}}}
        alipay: {weight: 50, probes: {tcp: {address: "$BACKEND_ADDRESS"}}}
      """;

  @Test
  void aFrozenLeaderIsDeposedAndAKilledOneReplacedWithItsStatesKept() {
    try (Stack first = Stack.create(CONFIG + PostgresDatabase.fresh().yaml());
        Stack second = first.sibling("")) {
      first.backend().answer(request -> Reply.status(500));
      Program process = first.spawnDaemon();
      second.startDaemon();
      awaitLeader(first, second);
      awaitWechat(second, "DEGRADED");

      process.signal("STOP");
      awaitLeader(second, second);
      first.backend().answer(request -> Reply.status(200));
      awaitWechat(second, "ACTIVE");
      List<String> history = statesOfWechat(second);

      // It wakes believing that it leads and that wechat is down.
      process.signal("CONT");
      eventually(
          () ->
              assertThat(status(second).path("daemons").findValuesAsText("live"))
                  .containsExactly("true", "true"));
      consistently(
          Duration.ofSeconds(1), () -> assertThat(first.metric("switchback_leader")).isZero());
      assertThat(statesOfWechat(second)).isEqualTo(history);

      second.stopDaemon();
      awaitLeader(first, second);
      second.startDaemon();
      first.backend().answer(request -> Reply.status(500));
      awaitWechat(second, "DEGRADED");
      long degradedSince = channel(second, "wechat").path("since_ms").asLong();
      history = statesOfWechat(second);

      process.kill();
      awaitLeader(second, second);
      eventually(() -> assertThat(status(second).at("/table/age_ms").asLong()).isLessThan(1000));
      assertThat(statesOfWechat(second)).isEqualTo(history);
      assertThat(channel(second, "wechat").path("since_ms").asLong()).isEqualTo(degradedSince);
    }
  }

  private static void awaitLeader(Stack leader, Stack asked) {
    eventually(
        () ->
            assertThat(status(asked).path("leader").asText())
                .endsWith(":" + leader.config().admin().listen().port()));
  }

  private static void awaitWechat(Stack node, String expected) {
    eventually(() -> assertThat(state(node, "wechat")).isEqualTo(expected));
  }

  private static List<String> statesOfWechat(Stack node) {
    return run(node, "events", "--channel", "wechat", "--json").json().findValuesAsText("state");
  }
}
