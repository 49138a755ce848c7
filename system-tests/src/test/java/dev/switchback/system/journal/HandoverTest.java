package dev.switchback.system.journal;

import static dev.switchback.system.harness.Eventually.eventually;
import static dev.switchback.system.harness.Reply.says;
import static org.assertj.core.api.Assertions.assertThat;

import dev.switchback.harness.Program;
import dev.switchback.system.harness.Reply;
import dev.switchback.system.harness.Stack;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** The resolver and the outbox with two daemons on one PostgreSQL. */
class HandoverTest {
  @AutoClose private final Hook hook = new Hook();

  @AutoClose
  private final Stack first =
      Stack.create(Store.POSTGRES.yaml())
          .configure(StatusService.URLS)
          .configure(hook.yaml("orders"))
          .configure("payments: {query_after: [50ms, 2s, 1h], query_timeout: 60s}");

  @AutoClose private final Stack second = first.sibling("");
  private final StatusService service = new StatusService(first.backend());
  private final Till till = new Till(second);

  @Test
  void theWorkOfAFrozenLeaderIsFinishedByTheNextAndNotRepeatedWhenItWakes() {
    Program leader = first.spawnDaemon();
    second.startDaemon();
    CountDownLatch woken = new CountDownLatch(1);
    service.onQuery("asked", says("PENDING").once(woken));
    hook.answer(event -> Reply.status(500).once(woken));
    till.pay("asked", "UNKNOWN");
    till.pay("told", "RELEASED");
    till.pay("told", "SUCCEEDED");
    service.awaitQueries("asked", 1);
    hook.awaitTries("told", 1);

    leader.signal("STOP");
    service.onQuery("asked", says("SUCCEEDED"));
    hook.takeAll();
    till.pay("leaderless", "SUCCEEDED");
    till.awaitStatus("asked", "SUCCEEDED");
    till.awaitDelivered();
    woken.countDown();
    leader.signal("CONT");
    eventually(() -> assertThat(first.metric("switchback_resolver_calls_total")).isPositive());
    eventually(() -> assertThat(first.metric("switchback_outbox_deliveries_total")).isPositive());
    till.pay("afterwards", "SUCCEEDED");
    till.awaitDelivered();

    assertThat(service.queries("asked")).hasSize(2);
    assertThat(till.sources("asked")).containsExactly("gateway", "answer", "query");
    assertThat(hook.types("told"))
        .containsExactly("payment.released", "payment.released", "payment.succeeded");
    for (String key : List.of("asked", "leaderless", "afterwards")) {
      assertThat(hook.types(key)).as(key).containsExactly("payment.succeeded");
    }
  }

  @Test
  void aLeaderThatIsStoppedHandsOverWithoutRepeatingAQueryOrADelivery() {
    first.configure("payments: {query_after: [50ms, 1h]}").startDaemon();
    second.configure("payments: {query_after: [50ms, 1h]}").startDaemon();
    till.pay("asked", "UNKNOWN");
    service.awaitQueries("asked", 1);
    hook.answer(event -> Reply.status(200).after(Duration.ofMillis(700)));
    till.pay("told", "PENDING");
    assertThat(till.report("SUCCEEDED", "key", "told").status()).as("on a follower").isEqualTo(200);
    hook.awaitTries("told", 1);

    first.stopDaemon();
    hook.takeAll();
    service.onQuery("next", says("FAILED"));
    till.pay("next", "UNKNOWN");
    till.awaitStatus("next", "FAILED");
    till.awaitDelivered();

    assertThat(service.queries("asked")).hasSize(1);
    assertThat(hook.tries("told")).hasSize(1);
    assertThat(hook.tries("next")).hasSize(1);
  }
}
