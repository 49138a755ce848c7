package dev.switchback.system.deployment;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.switchback.harness.Program;
import dev.switchback.system.harness.Checkout;
import dev.switchback.system.harness.Stack;
import org.junit.jupiter.api.Test;

/** Without a {@code maxmemory}, the daemon never makes room and nobody is warned. */
class BoundedRedisTest {
  @Test
  void thePrivateRedisHasALimit() {
    try (Stack stack = Stack.create("redis: ~");
        Program up = Checkout.startUp(stack.dir(), Checkout.switchback("up"))) {
      up.awaitOutput("the gateway is ready");

      assertThat(stack.cli("status").out()).containsPattern("\\d+ of \\d{3,} MiB");
    }
  }

  @Test
  void composesRedisHasALimit() {
    JsonNode command = Checkout.composeServices().path("redis").path("command");

    assertThat(command.valueStream().map(JsonNode::asText)).containsSequence("--maxmemory", "1gb");
  }
}
