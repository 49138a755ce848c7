package dev.switchback.system.routing;

import static dev.switchback.routing.ChannelState.DEGRADED;
import static dev.switchback.system.harness.Eventually.eventually;
import static dev.switchback.system.routing.Leader.verdict;
import static dev.switchback.system.routing.Routed.channels;
import static dev.switchback.system.routing.Routed.run;
import static dev.switchback.system.routing.Routed.state;
import static org.assertj.core.api.Assertions.assertThat;

import dev.switchback.harness.Ports;
import dev.switchback.harness.Program;
import dev.switchback.system.harness.Link;
import dev.switchback.system.harness.Stack;
import java.io.IOException;
import java.nio.file.Files;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The daemon has degraded wechat and died, and an operator has forced alipay off. */
class LastGoodStateTest {
  private static final String OUTAGE = "Redis is unavailable";

  private final Stack stack = Stack.create();

  @BeforeEach
  void leaveOnlyTheBank() {
    try (Leader leader = new Leader(stack, "daemon")) {
      leader.publish("wechat", verdict(DEGRADED));
    }
    stack.startGateway();
    run(stack, "degrade", "alipay", "--reason", "drill");
  }

  @AfterEach
  void stop() {
    stack.close();
  }

  @Test
  void outlastsADeadRedisAReloadARestartAndRedisComingBackEmpty() {
    stack.redis().kill();
    stack.nginx().awaitOutput(OUTAGE);
    assertThat(channels(stack)).containsExactly("bank");

    stack.reload();
    assertThat(channels(stack)).containsExactly("bank");

    stack.nginx().close();
    eventually(() -> assertThat(Ports.isFree(stack.gatewayPort())).isTrue());
    stack.startGateway();
    assertThat(channels(stack)).containsExactly("bank");

    stack.redis().restartEmpty();
    eventually(() -> assertThat(state(stack, "alipay")).isEqualTo("FORCED_OFF"));
    assertThat(state(stack, "wechat")).isEqualTo("DEGRADED");
    assertThat(channels(stack)).containsExactly("bank");

    run(stack, "restore", "alipay");
    assertThat(channels(stack)).containsExactly("alipay", "bank");
  }

  @Test
  void outlastsAHangingRedisAndARestart() {
    stack.redis().freeze();
    assertThat(channels(stack)).containsExactly("bank");

    stack.stopGateway();
    stack.startGateway();
    assertThat(channels(stack)).containsExactly("bank");
  }

  @Test
  void outlastsRedisGoingBackToAnOlderCopy() {
    stack.redis().client().copy("hc:routing:force_offs", "older force_offs", true);
    stack.redis().client().copy("hc:routing", "older head", true);
    run(stack, "restore", "alipay");
    stack.stopGateway();
    stack.redis().client().rename("older force_offs", "hc:routing:force_offs");
    stack.redis().client().rename("older head", "hc:routing");
    stack.redis().restart();

    stack.startGateway();

    assertThat(channels(stack)).containsExactly("alipay", "bank");
    assertThat(state(stack, "alipay")).isEqualTo("UNKNOWN");
  }

  @Test
  void anOverrideExpiresWithRedisDead() {
    run(stack, "degrade", "alipay", "--reason", "drill", "--for", "1s");
    stack.redis().kill();

    eventually(() -> assertThat(channels(stack)).containsExactly("alipay", "bank"));
  }

  @Test
  void aLinkThatWentSilentIsReplaced() {
    try (Link link = Link.to(stack.redis().port());
        Stack remote = stack.sibling("redis: {url: 'redis://localhost:" + link.port() + "'}")) {
      remote.startGateway();
      link.drop();
      link.mend();

      run(stack, "restore", "alipay");

      eventually(() -> assertThat(channels(remote)).containsExactly("alipay", "bank"));
    }
  }

  @Test
  void withNeitherRedisNorAWholeFileTheConfiguredWeightsServe() throws IOException {
    stack.stopGateway();
    stack.redis().kill();
    Files.writeString(
        stack.dir().resolve("data/gateway-state/workers/routing.json"), "{\"state\":{\"epo");

    stack.startGateway();

    assertThat(channels(stack)).containsExactly("alipay", "bank", "wechat");
    assertThat(stack.gatewayLog()).contains("routing.json is damaged");
    Program.Result status = stack.cli("status");
    assertThat(status.exit()).isEqualTo(1);
    assertThat(status.err()).contains(OUTAGE);
  }
}
