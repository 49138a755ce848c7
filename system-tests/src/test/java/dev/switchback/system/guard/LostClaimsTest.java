package dev.switchback.system.guard;

import static dev.switchback.system.harness.Eventually.consistently;
import static dev.switchback.system.harness.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.switchback.process.Programs;
import dev.switchback.system.harness.Answer;
import dev.switchback.system.harness.Reply;
import dev.switchback.system.harness.Stack;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Redis loses its disk while the journal is behind. The gateways still have the claims. */
class LostClaimsTest {
  private static final List<String> KEYS = IntStream.range(0, 100).mapToObj(i -> "k" + i).toList();

  private final Shop shop = Shop.open("{}");
  private final Stack stack = shop.stack();

  @BeforeEach
  void chargeEverything() {
    stack
        .backend()
        .answer(request -> Reply.json(200, "{}").header("X-Payment-Status", "SUCCEEDED"));
  }

  @AfterEach
  void close() {
    shop.close();
  }

  @ParameterizedTest(name = "the gateway {0}")
  @ValueSource(strings = {"runs on", "is reloaded", "is restarted"})
  void nothingIsSentAgainAndTheJournalGetsEveryPayment(String meanwhile) {
    stack.stopDaemon();
    KEYS.forEach(shop::pay);
    if (meanwhile.equals("is reloaded")) {
      stack.configure("gateway: {timeout: 31s}").reload();
    } else if (meanwhile.equals("is restarted")) {
      stack.stopGateway();
      stack.startGateway();
    }

    stack.redis().restartEmpty();
    stack.startDaemon();

    assertAllPaidOnce();
    shop.awaitJournalled("k99", "SUCCEEDED");
    eventually(
        () ->
            assertThat(stack.config().forGateway().stateDir())
                .isDirectoryNotContaining("glob:**/claims.*"));
  }

  @Test
  void paymentsWaitForAFrozenGatewayAndThenGoOnAndItsClaimsStillReturn() {
    try (Stack other = stack.sibling("{}").startGateway()) {
      Shop second = new Shop(other);
      shop.pay("first");
      eventually(() -> assertThat(stack.redis().client().hlen("hc:pay:gateways")).isEqualTo(2));
      second.pay("second");
      shop.awaitJournalled("second", "SUCCEEDED");
      shop.pay("third");
      shop.awaitJournalled("third", "SUCCEEDED");
      stack.stopDaemon();
      stack.backend().clear();
      KEYS.forEach(second::pay);
      other.workerPids().forEach(pid -> Programs.signal("STOP", pid));

      stack.redis().restartEmpty();
      stack.startDaemonUnready();

      consistently(Duration.ofSeconds(5), () -> assertThat(shop.pay("k0").status()).isEqualTo(503));
      eventually(() -> assertThat(shop.pay("first").status()).isEqualTo(200));
      other.workerPids().forEach(pid -> Programs.signal("CONT", pid));
      shop.awaitJournalled("k99", "SUCCEEDED");
      eventually(() -> assertThat(shop.pay("first").status()).isEqualTo(200));
      assertAllPaidOnce();
    }
  }

  private void assertAllPaidOnce() {
    for (String key : KEYS) {
      Answer repeat = shop.pay(key);
      assertThat(repeat.header("X-Payment-Status")).as(repeat.text()).isEqualTo("SUCCEEDED");
      assertThat(shop.pay("another " + key, key).status()).isEqualTo(409);
    }
    assertThat(stack.backend().received()).hasSize(KEYS.size());
  }
}
