package dev.switchback.system.health;

import static dev.switchback.system.harness.Eventually.eventually;
import static dev.switchback.system.routing.Routed.channel;
import static dev.switchback.system.routing.Routed.run;
import static dev.switchback.system.routing.Routed.state;
import static dev.switchback.system.routing.Routed.status;
import static org.assertj.core.api.Assertions.assertThat;

import dev.switchback.harness.Ports;
import dev.switchback.sandbox.Sandbox;
import dev.switchback.sandbox.channel.Fault;
import dev.switchback.system.harness.Answer;
import dev.switchback.system.harness.Http;
import dev.switchback.system.harness.Stack;
import java.util.HashSet;
import java.util.Set;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Payments through nginx, Redis and the daemon to the sandbox's channels, one of which breaks. */
class MainJobTest {
  @AutoClose private final Stack stack = Stack.create();
  @AutoClose private final Sandbox sandbox = Sandbox.start(stack.dir(), Ports::free);
  private int paid;

  @Test
  void paymentsLeaveABrokenChannelAndComeBackOnceItHasRecovered() {
    sandbox.sendCallbacksTo(stack.gateway(""));
    stack.configure(sandbox.switchbackConfig());
    stack.configure(
        """
        gateway: {backend: "%s"}
        health: {probe_interval: 200ms, trade_interval: 3s, window: 2s, ramp: 1h}
        """
            .formatted(sandbox.shopUrl()));
    stack.start();
    eventually(
        () ->
            assertThat(status(stack).findValuesAsText("state")).hasSize(3).containsOnly("ACTIVE"));
    assertThat(channelsOfTwentyPayments()).containsOnly("wechat", "alipay", "bank");

    sandbox.wechat().inject(Fault.ERROR);
    eventually(() -> assertThat(state(stack, "wechat")).isEqualTo("DEGRADED"));
    eventually(() -> assertThat(stack.metric("switchback_gateway_versions_behind")).isZero());
    assertThat(channelsOfTwentyPayments()).containsOnly("alipay", "bank");

    sandbox.wechat().heal();
    eventually(() -> assertThat(state(stack, "wechat")).isEqualTo("RECOVERING"));
    assertThat(channel(stack, "wechat").findPath("recovery").findValuesAsText("needed"))
        .containsExactly("10", "5", "1");
    eventually(() -> assertThat(state(stack, "wechat")).isEqualTo("RAMPING"));
    assertThat(channel(stack, "wechat").path("share").asDouble()).isBetween(0.05, 0.1);
    eventually(() -> assertThat(channelsOfTwentyPayments()).contains("wechat"));

    stack.configure("health: {ramp: 1s}").reload();
    eventually(() -> assertThat(channel(stack, "wechat").path("share").asDouble()).isEqualTo(0.5));
    assertThat(state(stack, "wechat")).isEqualTo("ACTIVE");
    assertThat(run(stack, "events").out()).contains("wechat", "HTTP probe failing");
    assertThat(sandbox.channels().stream().flatMap(channel -> channel.books().charges().stream()))
        .filteredOn(order -> order.number().startsWith("order_"))
        .hasSize(paid);
  }

  private Set<String> channelsOfTwentyPayments() {
    Set<String> channels = new HashSet<>();
    for (int i = 0; i < 20; i++) {
      String order = "order_" + ++paid;
      Answer answer =
          Http.post(
              stack.gateway("/payments"),
              "{\"out_trade_no\":\"%s\",\"amount\":100}".formatted(order),
              "Idempotency-Key",
              order);
      assertThat(answer.header("X-Payment-Status")).as("%s", answer).isEqualTo("SUCCEEDED");
      channels.add(answer.header("X-Payment-Channel"));
    }
    return channels;
  }
}
