package dev.switchback.system.paging;

import static dev.switchback.system.harness.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.switchback.system.harness.Http;
import dev.switchback.system.harness.PostgresDatabase;
import dev.switchback.system.harness.Stack;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A merchant with only a chat robot hears when Switchback itself is what fails. */
@Tag("slow")
class GuardDownTest {
  /** The alerts wait 30 s. */
  private static final Duration PAGED_WITHIN = Duration.ofSeconds(75);

  @AutoClose private final Group group = new Group();
  @AutoClose private final Stack stack = Stack.create().configure(group.config("ops"));

  private int pay() {
    String key = UUID.randomUUID().toString();
    return Http.post(stack.gateway("/payments"), "{}", "Idempotency-Key", key).status();
  }

  @Test
  void theDatabaseFailsAndRedisRestartsUncheckedMeanwhile() {
    PostgresDatabase database = PostgresDatabase.fresh();
    stack.configure(database.yaml()).allowLog("(?i)redis|guard|connect|claim|payment").start();
    assertThat(pay()).isEqualTo(200);

    database.refuseConnections();
    eventually(() -> assertThat(stack.metric("switchback_database_up")).isZero());
    stack.redis().kill();
    stack.redis().restart();
    eventually(
        PAGED_WITHIN,
        () -> {
          assertThat(pay()).isEqualTo(503);
          assertThat(group.headlines()).contains("[P1] DatabaseDown", "[P1] GuardUnavailable");
        });
    assertThat(group.text()).contains("not currently accepting connections", "not yet checked");

    database.acceptConnections();
    eventually(
        PAGED_WITHIN,
        () ->
            assertThat(group.headlines())
                .contains("[RESOLVED] DatabaseDown", "[RESOLVED] GuardUnavailable"));
    assertThat(pay()).isEqualTo(200);
  }

  @Test
  void theLastGatewayStopsAfterAStartAndAReloadThatPagedNobody() {
    stack.startDaemon().startGateway();
    eventually(() -> assertThat(stack.metric("switchback_gateways")).isOne());
    List<Long> oldWorkers = stack.workerPids();
    stack.reload();
    eventually(() -> assertThat(stack.workerPids()).doesNotContainAnyElementsOf(oldWorkers));

    stack.stopGateway();
    eventually(PAGED_WITHIN, () -> assertThat(group.headlines()).isNotEmpty());
    group.hears("[P1] NoGateway");

    stack.startGateway();
    group.hears("[RESOLVED] NoGateway");
  }
}
