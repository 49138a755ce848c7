package dev.switchback.system.ha;

import static dev.switchback.system.harness.Eventually.eventually;
import static dev.switchback.system.routing.Routed.channels;
import static dev.switchback.system.routing.Routed.run;
import static dev.switchback.system.routing.Routed.state;
import static dev.switchback.system.routing.Routed.status;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.switchback.system.harness.Answer;
import dev.switchback.system.harness.Http;
import dev.switchback.system.harness.PostgresDatabase;
import dev.switchback.system.harness.SentinelGroup;
import dev.switchback.system.harness.Stack;
import java.util.List;
import org.junit.jupiter.api.Test;

class SentinelFailoverTest {
  @Test
  void twoNodesFollowAFailoverOverALinkThatFellSilent() {
    try (SentinelGroup redis = SentinelGroup.start();
        Stack first = Stack.create(redis.yaml() + PostgresDatabase.fresh().yaml());
        Stack second = first.sibling("")) {
      List<Stack> nodes = List.of(first, second);
      nodes.forEach(node -> node.allowLog("Redis").start());
      run(first, "degrade", "bank", "--reason", "drill");
      eventually(() -> assertThat(pay(first, "before").status()).isEqualTo(200));

      redis.cutOffPrimary();

      assertThat(pay(second, "during").status()).isEqualTo(503);
      nodes.forEach(node -> assertThat(channels(node)).containsExactly("alipay", "wechat"));

      redis.awaitPromotion();

      for (Stack node : nodes) {
        eventually(
            () -> assertThat(pay(node, "after" + node.gatewayPort()).status()).isEqualTo(200));
      }
      assertThat(pay(second, "before").header("Idempotent-Replayed")).isEqualTo("true");
      assertThat(first.backend().received())
          .filteredOn(request -> request.method().equals("POST"))
          .map(request -> request.header("Idempotency-Key"))
          .containsExactly("before", "after" + first.gatewayPort(), "after" + second.gatewayPort());

      assertThat(state(second, "bank")).isEqualTo("FORCED_OFF");
      eventually(() -> assertAllFourReportAndOneLeads(status(first)));
      assertThat(run(second, "restore", "bank").out()).contains("applied on 2/2 gateways");
      nodes.forEach(node -> assertThat(channels(node)).contains("bank"));
    }
  }

  private static void assertAllFourReportAndOneLeads(JsonNode status) {
    assertThat(status.findValuesAsText("live")).containsExactly("true", "true", "true", "true");
    assertThat(status.path("daemons").findValuesAsText("name"))
        .contains(status.path("leader").asText());
  }

  private static Answer pay(Stack node, String key) {
    return Http.post(node.gateway("/payments"), "{}", "Idempotency-Key", key);
  }
}
