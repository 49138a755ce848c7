package dev.switchback.system.guard;

import static dev.switchback.system.guard.Shop.body;
import static dev.switchback.system.harness.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.switchback.harness.RedisServer;
import dev.switchback.system.harness.Answer;
import dev.switchback.system.harness.Backend;
import dev.switchback.system.harness.Reply;
import dev.switchback.system.harness.Stack;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class GuardRedisFaultsTest {
  private static final Shop SHOP = Shop.open("redis: {timeout: 1s}");
  private static final Stack STACK = SHOP.stack();
  private static final RedisServer REDIS = STACK.redis();
  private static final Backend BACKEND = STACK.backend();

  private final CountDownLatch gate = new CountDownLatch(1);

  @BeforeEach
  void startWhole() {
    BACKEND.answer(request -> Reply.status(201));
    awaitGuard();
  }

  @AfterAll
  static void close() {
    SHOP.close();
  }

  @Test
  void withoutRedisPaymentsAreRefusedAndEverythingElseGoesOn() {
    String channel = SHOP.pay("before").header("X-Payment-Channel");
    SHOP.awaitJournalled("before", "PENDING");
    REDIS.kill();
    try {
      assertRefused("during");
      assertThat(SHOP.post("/orders", "{}").status()).isEqualTo(201);
      assertThat(SHOP.post("/refunds", body("before")).header("X-Payment-Channel"))
          .isEqualTo(channel);
      assertThat(SHOP.post("/refunds", body("maybe not journalled yet")).status()).isEqualTo(503);
      assertThat(SHOP.document("before").status()).isEqualTo(503);
    } finally {
      REDIS.restart();
    }
    awaitGuard();
    assertThat(SHOP.pay("during").status()).isEqualTo(201);
  }

  @Test
  void aClaimThatTimedOutIsNeverForwardedAndDoesNotStayStuck() {
    SHOP.pay("loads the script");
    REDIS.freeze();
    try {
      assertRefused("timed-out");
    } finally {
      REDIS.thaw();
    }

    SHOP.awaitJournalled("timed-out", "RELEASED");
    assertThat(SHOP.pay("timed-out").status()).isEqualTo(201);
    assertThat(SHOP.deliveries("timed-out")).hasSize(1);
  }

  @Test
  void anAnswerThatComesWhileRedisIsDownReachesTheClientAndLaterTheJournal() {
    CompletableFuture<Answer> payment = startHeld("outage", 201);
    REDIS.kill();
    gate.countDown();
    assertThat(payment.join().status()).isEqualTo(201);
    REDIS.restart();

    SHOP.awaitJournalled("outage", "PENDING");
    assertThat(SHOP.pay("outage").status()).isEqualTo(201);
    assertHeld("outage");
  }

  @Test
  void aPaymentDoesNotMoveWhenItsNewPinCannotBeWritten() {
    CompletableFuture<Answer> payment = startHeld("unpinned", 421);
    REDIS.kill();
    gate.countDown();
    assertThat(payment.join().status()).isEqualTo(503);
    REDIS.restart();

    SHOP.awaitJournalled("unpinned", "RELEASED");
    assertThat(SHOP.deliveries("unpinned")).hasSize(1);
  }

  @Test
  void aRedisThatComesBackWithoutItsLastClaimsIsRefusedUntilTheyAreRestored() {
    REDIS.client().configSet("appendonly", "no");
    SHOP.pay("lost");
    SHOP.awaitJournalled("lost", "PENDING");
    STACK.stopDaemon();
    REDIS.restart();
    assertThat(REDIS.client().keys("hc:pay:*"))
        .contains("hc:pay:check")
        .doesNotContain("hc:pay:key:0::lost");

    assertThat(SHOP.pay("lost").status()).isEqualTo(503);
    STACK.startDaemon();

    assertThat(SHOP.pay("lost").json().path("status").asText()).isEqualTo("PENDING");
    assertHeld("lost");
  }

  @Test
  void aRedisThatComesBackEmptyGetsPaymentsFromTheJournalAndUnjournalledClaimsFromTheGateway() {
    SHOP.pay("journalled");
    SHOP.awaitJournalled("journalled", "PENDING");
    STACK.stopDaemon();
    CompletableFuture<Answer> payment = startHeld("unjournalled", 201);
    REDIS.restartEmpty();
    assertRefused("while-empty");
    STACK.startDaemon();
    gate.countDown();

    assertThat(payment.join().status()).isEqualTo(201);
    SHOP.awaitJournalled("unjournalled", "PENDING");
    assertHeld("journalled");
    assertHeld("unjournalled");
  }

  @Test
  void aClaimWaitsForTheReplica() {
    REDIS.client().configSet("repl-diskless-sync-delay", "0");
    try (RedisServer replica = RedisServer.start("replicaof 127.0.0.1 " + REDIS.port())) {
      eventually(() -> assertThat(REDIS.client().info("replication")).contains("state=online"));
      eventually(() -> assertThat(SHOP.pay("replicated").status()).isEqualTo(201));
      assertThat(replica.client().exists("hc:pay:key:0::replicated")).isTrue();

      replica.freeze();
      assertRefused("unreplicated");
      SHOP.awaitStatus("unreplicated", "RELEASED");
    }
    eventually(() -> assertThat(SHOP.pay("unreplicated").status()).isEqualTo(201));
  }

  private CompletableFuture<Answer> startHeld(String key, int status) {
    BACKEND.answer(request -> Reply.status(status).once(gate));
    CompletableFuture<Answer> payment = SHOP.startPaying(key, key);
    SHOP.awaitDeliveries(key, 1);
    return payment;
  }

  private static void awaitGuard() {
    eventually(() -> assertThat(SHOP.document("no such key").status()).isEqualTo(404));
  }

  private static void assertRefused(String key) {
    Answer answer = SHOP.pay(key);
    assertThat(answer.status()).isEqualTo(503);
    assertThat(answer.header("Retry-After")).isNotNull();
    assertThat(SHOP.deliveries(key)).isEmpty();
  }

  private static void assertHeld(String key) {
    SHOP.pay(key);
    assertThat(SHOP.pay(key + "-new-key", key).status()).isEqualTo(409);
    assertThat(SHOP.deliveries(key)).hasSize(1);
  }
}
