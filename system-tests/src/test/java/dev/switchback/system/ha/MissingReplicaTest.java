package dev.switchback.system.ha;

import static dev.switchback.system.harness.Eventually.consistently;
import static dev.switchback.system.harness.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.switchback.system.harness.Http;
import dev.switchback.system.harness.SentinelGroup;
import dev.switchback.system.harness.Stack;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.Protocol;

/** A replica that stops confirming claims may be dead, or may have been promoted. */
class MissingReplicaTest {
  private final SentinelGroup redis = SentinelGroup.start();
  private final Stack stack =
      Stack.create(redis.yaml()).configure("redis: {timeout: 5s}").allowLog("Redis").start();
  private int payments;

  @BeforeEach
  void awaitPayments() {
    eventually(() -> assertThat(pay()).isEqualTo(200));
  }

  @AfterEach
  void stop() {
    try (redis) {
      stack.close();
    }
  }

  @Test
  void aPrimaryThatOutlivesItsFailoverGetsNoPaymentSentThatItsSuccessorLacks() {
    // Without a daemon, the journal cannot make up for a lost claim.
    stack.stopDaemon();
    keepTheSpareWithTheOldPrimary();

    redis.failOver();
    eventually(() -> assertThat(pay()).isEqualTo(503));
    redis.awaitPromotion();
    consistently(Duration.ofSeconds(1), () -> assertThat(pay()).isEqualTo(503));

    assertThat(stack.backend().received())
        .map(request -> "hc:pay:key:0::" + request.header("Idempotency-Key"))
        .isNotEmpty()
        .allMatch(redis.successor().client()::exists, "known to the new primary");
  }

  @Test
  void theSentinelThatIsStillMovingReplicasCountsForTheNewPrimary() {
    redis.killSentinels(1);
    keepTheSpareWithTheOldPrimary();
    redis.failOver();
    redis.awaitPromotion();

    eventually(() -> assertThat(pay()).isEqualTo(200));
    assertThat(redis.isFailingOver()).isTrue();
  }

  private void keepTheSpareWithTheOldPrimary() {
    redis.spare().client().sendCommand(Protocol.Command.ACL, "SETUSER", "default", "-slaveof");
  }

  @Test
  void aReplicaThatFreezesOrDiesCostsNoPaymentWhileMostSentinelsAnswer() {
    redis.killSentinels(1);
    redis.spare().freeze();
    consistently(Duration.ofSeconds(3), () -> assertThat(pay()).isEqualTo(200));

    redis.spare().kill();
    consistently(Duration.ofMillis(500), () -> assertThat(pay()).isEqualTo(200));
  }

  @Test
  void withoutMostSentinelsEveryReplicaMustConfirm() {
    redis.killSentinels(2);
    consistently(Duration.ofMillis(1500), () -> assertThat(pay()).isEqualTo(200));

    redis.spare().kill();
    int sent = stack.backend().received().size();
    assertThat(pay()).isEqualTo(503);
    assertThat(stack.backend().received()).hasSize(sent);
  }

  @Test
  void withoutMostSentinelsASlowReplicaDelaysAPaymentAndDoesNotRefuseIt() {
    redis.killSentinels(2);
    // A replica is waited for only if it has confirmed something within the last second.
    assertThat(pay()).isEqualTo(200);
    redis.spare().freeze();
    int sent = stack.backend().received().size();

    CompletableFuture<Integer> status = CompletableFuture.supplyAsync(this::pay);
    consistently(Duration.ofMillis(200), () -> assertThat(status).isNotDone());
    assertThat(stack.backend().received()).hasSize(sent);

    redis.spare().thaw();
    assertThat(status.join()).isEqualTo(200);
  }

  private int pay() {
    return Http.post(stack.gateway("/payments"), "{}", "Idempotency-Key", "k" + ++payments)
        .status();
  }
}
