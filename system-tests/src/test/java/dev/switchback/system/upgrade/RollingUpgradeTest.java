package dev.switchback.system.upgrade;

import static dev.switchback.system.harness.Eventually.consistently;
import static dev.switchback.system.harness.Eventually.eventually;
import static dev.switchback.system.upgrade.Merchant.report;
import static dev.switchback.system.upgrade.Merchant.saying;
import static org.assertj.core.api.Assertions.assertThat;

import dev.switchback.harness.Program;
import dev.switchback.system.harness.Answer;
import dev.switchback.system.harness.Eventually;
import dev.switchback.system.harness.Http;
import dev.switchback.system.harness.PostgresDatabase;
import dev.switchback.system.harness.Reply;
import dev.switchback.system.harness.Stack;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import org.jdbi.v3.core.Jdbi;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The steps of "Upgrades" in docs/deployment.md, on two nodes that begin with the release. */
@Tag("slow")
class RollingUpgradeTest extends WithRelease {
  private final PostgresDatabase database = PostgresDatabase.fresh();
  private final Stack first =
      Stack.create(Merchant.SETTINGS)
          .configure("channels: {wechat: ~, alipay: ~}")
          .configure(database.yaml());
  private final Stack second = first.sibling("gateway: {workers: 1}");
  private final Merchant merchant = new Merchant(first);
  private final List<Program> released = new ArrayList<>();

  @AfterEach
  void stop() {
    try (first;
        second) {
      released.forEach(Program::close);
    }
  }

  @Test
  void anOldGatewayWorksUntilANewDaemonLeadsAndThenRefusesForGood() {
    Program oldLeader = startReleased(first, "daemon", first.admin("/readyz"));
    Program oldFollower = startReleased(second, "daemon", second.admin("/readyz"));
    Program oldGateway = startReleased(first, "gateway", first.gateway("/_switchback/ready"));
    takePayments();

    terminate(oldFollower);
    startTheNewFollowerDuringAWrite();
    second.startGateway();
    assertOnlyTheOldGatewayTakesPayments();
    assertTheNewFollowerFreesNoOrder();

    CountDownLatch mayAnswer = new CountDownLatch(1);
    merchant.answer("in-flight", saying("SUCCEEDED").once(mayAnswer));
    CompletableFuture<Answer> inFlight =
        CompletableFuture.supplyAsync(() -> merchant.pay("in-flight"));
    eventually(() -> assertThat(merchant.sent()).contains("in-flight"));
    List<String> sent = merchant.sent();
    terminate(oldLeader);
    first.startDaemon();
    mayAnswer.countDown();
    assertThat(inFlight.join().status()).isEqualTo(200);
    assertTheOldGatewayRefuses();
    assertOrdersAreLockedAt(second);

    letAnOldDaemonLeadAgain();
    terminate(oldGateway);
    first.start();
    assertOrdersAreLockedAt(first);
    assertThat(merchant.sent()).isEqualTo(sent);
    assertThat(merchant.pay("new").status()).isEqualTo(200);
    assertThat(report(first, "in-flight", "SUCCEEDED").status()).isEqualTo(200);
    first.awaitPayment("in-flight", "SUCCEEDED");
  }

  private Program startReleased(Stack node, String command, String readiness) {
    Program program = Program.start(node.dir(), Release.switchback(command));
    released.add(program);
    Eventually.whileAlive(program, () -> assertThat(Http.get(readiness).status()).isEqualTo(200));
    return program;
  }

  private static void terminate(Program program) {
    program.signal("TERM");
    program.awaitExit();
  }

  private void takePayments() {
    merchant.answer("retried", saying("FAILED"));
    merchant.answer("retried.2", Reply.status(500));
    merchant.answer("pending", saying("PENDING"));
    List.of("expired", "retried", "retried.2", "pending").forEach(merchant::pay);
    first.awaitPayment("retried", "UNKNOWN");
    merchant.awaitGoneFromRedis("expired");
  }

  /** Takes the locks that the old leader takes for a batch, and in its order. */
  private void startTheNewFollowerDuringAWrite() {
    String waiting = "SELECT pid FROM pg_locks WHERE mode = 'AccessExclusiveLock' AND NOT granted";
    Jdbi.create(database.url())
        .useTransaction(
            batch -> {
              batch.execute("LOCK journal_state IN ROW EXCLUSIVE MODE");
              second.startDaemon();
              eventually(() -> assertThat(batch.select(waiting).mapToMap().list()).isNotEmpty());
              batch.execute("LOCK payments IN ROW EXCLUSIVE MODE NOWAIT");
            });
  }

  private void assertOnlyTheOldGatewayTakesPayments() {
    assertThat(merchant.pay("meanwhile").status()).isEqualTo(200);
    assertThat(merchant.pay(second, "expired.2").status()).isEqualTo(503);
    assertRoutes(second);
  }

  private void assertTheNewFollowerFreesNoOrder() {
    assertThat(report(second, "retried", "FAILED").status()).isEqualTo(503);
    assertThat(merchant.pay("retried.3").status()).isEqualTo(409);
    assertThat(report(second, "pending", "SUCCEEDED").json().path("result").asText())
        .isEqualTo("applied");
  }

  private void assertTheOldGatewayRefuses() {
    for (String key : List.of("expired", "expired.2", "meanwhile.2", "in-flight.2", "new")) {
      assertThat(merchant.pay(key).status()).as(key).isEqualTo(503);
    }
    assertRoutes(first);
  }

  private static void assertRoutes(Stack gateway) {
    assertThat(Http.get(gateway.gateway("/_switchback/ready")).status()).isEqualTo(200);
    assertThat(Http.get(gateway.gateway("/quotes")).header("X-Payment-Channel")).isEqualTo("bank");
  }

  private void assertOrdersAreLockedAt(Stack node) {
    assertThat(report(node, "retried", "FAILED").json().path("result").asText())
        .isEqualTo("ignored");
    for (String order : List.of("expired", "meanwhile", "pending", "retried", "in-flight")) {
      assertThat(merchant.pay(node, order + ".3").status()).as(order).isEqualTo(409);
    }
    assertThat(merchant.pay(node, "expired").header("Idempotent-Replayed")).isEqualTo("true");
  }

  private void letAnOldDaemonLeadAgain() {
    first.stopDaemon();
    second.stopDaemon();
    Program oldDaemon = startReleased(first, "daemon", first.admin("/healthz"));
    eventually(() -> assertThat(first.metric("switchback_leader")).isEqualTo(1));
    consistently(Duration.ofSeconds(1), this::assertTheOldGatewayRefuses);
    assertThat(Http.get(first.admin("/readyz")).status()).isEqualTo(503);
    terminate(oldDaemon);
  }
}
