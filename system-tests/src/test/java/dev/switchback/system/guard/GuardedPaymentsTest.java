package dev.switchback.system.guard;

import static dev.switchback.system.guard.Shop.KEY;
import static dev.switchback.system.guard.Shop.body;
import static dev.switchback.system.harness.Eventually.consistently;
import static dev.switchback.system.harness.Eventually.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.switchback.system.harness.Answer;
import dev.switchback.system.harness.Backend;
import dev.switchback.system.harness.Http;
import dev.switchback.system.harness.Received;
import dev.switchback.system.harness.Reply;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GuardedPaymentsTest {
  private static final Shop SHOP = Shop.open("");
  private static final Backend BACKEND = SHOP.stack().backend();

  @BeforeEach
  void answerAtOnce() {
    BACKEND.answer(request -> Reply.json(200, "{}"));
  }

  @AfterAll
  static void close() {
    SHOP.close();
  }

  @Test
  void fiftyRequestsWithOneKeyAreDeliveredOnce() {
    assertThat(race("one-key", i -> "one-key"))
        .allSatisfy(
            loser -> {
              assertThat(loser.header("X-Payment-Status")).isEqualTo("IN_FLIGHT");
              assertThat(loser.header("Retry-After")).isNotNull();
            });
  }

  @Test
  void fiftyKeysForOneOrderAreDeliveredOnce() {
    assertThat(race("one-order", i -> "rival-" + i))
        .allSatisfy(loser -> assertThat(loser.text()).contains("order_locked"));
  }

  private List<Answer> race(String order, IntFunction<String> keys) {
    CountDownLatch gate = new CountDownLatch(1);
    BACKEND.answer(request -> Reply.status(201).once(gate));
    List<CompletableFuture<Answer>> racers =
        IntStream.range(0, 50).mapToObj(i -> SHOP.startPaying(keys.apply(i), order)).toList();
    eventually(() -> assertThat(racers).filteredOn(CompletableFuture::isDone).hasSize(49));
    gate.countDown();

    List<Answer> answers = racers.stream().map(CompletableFuture::join).toList();
    assertThat(answers).filteredOn(answer -> answer.status() == 201).hasSize(1);
    assertThat(SHOP.deliveries(order)).hasSize(1);
    List<Answer> losers = answers.stream().filter(answer -> answer.status() == 409).toList();
    assertThat(losers).hasSize(49);
    return losers;
  }

  @ParameterizedTest
  @CsvSource({
    "201,,PENDING,201,1,409",
    "302,,PENDING,302,1,409",
    "402,,FAILED,402,1,200",
    "401,,RELEASED,200,2,409",
    "403,,UNKNOWN,409,1,409",
    "404,,UNKNOWN,409,1,409",
    "429,,UNKNOWN,409,1,409",
    "429,RELEASED,RELEASED,200,2,409",
    "400,,UNKNOWN,409,1,409",
    "502,,UNKNOWN,409,1,409",
    "200,SUCCEEDED,SUCCEEDED,200,1,409",
    "200,FAILED,FAILED,200,1,200",
    "500,RELEASED,RELEASED,200,2,409",
    "500,PENDING,PENDING,500,1,409"
  })
  void aRetrySentTheInstantTheAnswerComesMeetsTheStateThatAnswerMeant(
      int status, String declared, String state, int repeat, int deliveries, int otherKey) {
    String key = "answer-" + status + "-" + declared;
    BACKEND.answer(
        request ->
            declared == null
                ? Reply.status(status)
                : Reply.status(status).header("X-Payment-Status", declared));

    assertThat(SHOP.pay(key).status()).isEqualTo(status);
    assertThat(SHOP.status(key)).isEqualTo(state);
    answerAtOnce();
    assertThat(SHOP.pay(key).status()).isEqualTo(repeat);
    assertThat(SHOP.deliveries(key)).hasSize(deliveries);
    assertThat(SHOP.pay(key + "-other", key).status()).isEqualTo(otherKey);
  }

  @Test
  void theClientHearsNothingUntilRedisHasTheAnswer() {
    CountDownLatch gate = new CountDownLatch(1);
    BACKEND.answer(request -> Reply.status(401).once(gate));
    CompletableFuture<Answer> first = SHOP.startPaying("recorded-first", "recorded-first");
    SHOP.awaitDeliveries("recorded-first", 1);

    SHOP.stack().redis().freeze();
    try {
      gate.countDown();
      consistently(Duration.ofMillis(300), () -> assertThat(first).isNotDone());
    } finally {
      SHOP.stack().redis().thaw();
    }
    assertThat(first.join().status()).isEqualTo(401);
  }

  @Test
  void aReplayHasTheFirstAnswersBytesAndHeadersButNotItsCookie() {
    byte[] body = new byte[64 * 1024];
    new Random(1).nextBytes(body);
    BACKEND.answer(
        request ->
            Reply.status(201)
                .header("set-cookie", "session=1")
                .header("Link", "<a>")
                .header("Link", "<b>")
                .body(body));

    Answer first = SHOP.pay("replayed");
    Answer replay = SHOP.post("/payments", body("replayed"), KEY, "\"replayed\"");

    assertThat(first.header("Set-Cookie")).isEqualTo("session=1");
    assertThat(first.header("Idempotent-Replayed")).isNull();
    assertThat(replay.status()).isEqualTo(201);
    assertThat(replay.body()).isEqualTo(body);
    assertThat(replay.headers("Link")).containsExactly("<a>", "<b>");
    assertThat(replay.header("Set-Cookie")).isNull();
    assertThat(replay.header("Idempotent-Replayed")).isEqualTo("true");
    assertThat(replay.header("X-Payment-Channel")).isEqualTo(first.header("X-Payment-Channel"));
  }

  @Test
  void anAnswerOver64KibIsReplayedAsTheStatusDocument() {
    BACKEND.answer(request -> Reply.status(201).body(new byte[64 * 1024 + 1]));

    assertThat(SHOP.pay("large").body()).hasSize(64 * 1024 + 1);
    Answer replay = SHOP.pay("large");

    assertThat(replay.status()).isEqualTo(200);
    assertThat(replay.json().path("status").asText()).isEqualTo("PENDING");
    assertThat(replay.header("Idempotent-Replayed")).isEqualTo("true");
  }

  @ParameterizedTest
  @CsvSource({"SUCCEEDED,200", "FAILED,402", "CANCELLED,402"})
  void aPaymentSettledLaterIsReplayedAsItsStatusDocument(String state, int status) {
    String key = "later-" + state;
    String channel = SHOP.pay(key).header("X-Payment-Channel");
    SHOP.report(key, channel, state);

    Answer replay = SHOP.pay(key);

    assertThat(replay.status()).isEqualTo(status);
    assertThat(replay.header("Idempotent-Replayed")).isEqualTo("true");
    assertThat(replay.json().path("key").asText()).isEqualTo(key);
    assertThat(replay.json().path("status").asText()).isEqualTo(state);
    assertThat(replay.json().path("channel").asText()).isEqualTo(channel);
  }

  @Test
  void aKeyWithAnotherMethodPathQueryOrBodyIsRefused() {
    SHOP.pay("reused");
    String url = SHOP.stack().gateway("/payments");

    assertThat(
            List.of(
                Http.send(
                    "PUT",
                    url,
                    body("reused").getBytes(UTF_8),
                    KEY,
                    "reused",
                    "Content-Type",
                    "application/json"),
                SHOP.post("/payments/2", body("reused"), KEY, "reused"),
                SHOP.post("/payments?coupon=1", body("reused"), KEY, "reused"),
                SHOP.pay("reused", "another order")))
        .allSatisfy(answer -> assertThat(answer.status()).isEqualTo(422));
    assertThat(SHOP.deliveries("reused")).hasSize(1);
  }

  @Test
  void eachChannelIsPinnedBeforeItIsTriedAndThePaymentIsReleasedWhenNoneIsLeft() {
    List<String> pins = new CopyOnWriteArrayList<>();
    BACKEND.answer(
        request -> {
          pins.add(SHOP.document("moving").json().path("channel").asText());
          return Reply.status(421);
        });

    Answer answer = SHOP.pay("moving");

    assertThat(pins).containsExactlyInAnyOrder("wechat", "alipay", "bank");
    assertThat(SHOP.deliveries("moving")).extracting(Received::channel).isEqualTo(pins);
    assertThat(answer.status()).isEqualTo(503);
    assertThat(SHOP.status("moving")).isEqualTo("RELEASED");
  }

  @Test
  void aPaymentReportedPaidWhileInFlightIsNeitherMovedNorCalledReleased() {
    BACKEND.answer(
        request -> {
          SHOP.report("overtaken", request.channel(), "SUCCEEDED");
          return Reply.status(421);
        });

    Answer answer = SHOP.pay("overtaken");

    assertThat(SHOP.deliveries("overtaken")).hasSize(1);
    assertThat(answer.json().path("status").asText()).isEqualTo("SUCCEEDED");
  }

  @ParameterizedTest
  @CsvSource({"POST", "PUT"})
  void aKeptAliveConnectionThatBreaksAfterSendingIsNotTriedAgain(String method) {
    String key = "broken-" + method;
    IntStream.range(0, 4).forEach(i -> SHOP.pay(key + "-warm-up-" + i));
    BACKEND.answer(request -> Reply.drop());

    Answer answer =
        Http.send(
            method,
            SHOP.stack().gateway("/payments"),
            body(key).getBytes(UTF_8),
            KEY,
            key,
            "Content-Type",
            "application/json");

    assertThat(answer.status()).isEqualTo(502);
    assertThat(answer.header("X-Payment-Status")).isEqualTo("UNKNOWN");
    assertThat(SHOP.deliveries(key)).hasSize(1);
    assertThat(SHOP.status(key)).isEqualTo("UNKNOWN");
  }

  @Test
  void aClientThatHangsUpFindsItsAnswerWhenItComesBack() throws IOException {
    CountDownLatch gate = new CountDownLatch(1);
    BACKEND.answer(request -> Reply.json(201, "{\"qr\":1}").once(gate));
    try (Socket client = new Socket(InetAddress.getLoopbackAddress(), SHOP.stack().gatewayPort())) {
      String head =
          "POST /payments HTTP/1.1\r\nHost: shop\r\nContent-Type: application/json\r\n%s: gone\r\nContent-Length: %d\r\n\r\n";
      client
          .getOutputStream()
          .write((head.formatted(KEY, body("gone").length()) + body("gone")).getBytes(UTF_8));
      SHOP.awaitDeliveries("gone", 1);
      client.setSoLinger(true, 0);
    }
    assertThat(SHOP.status("gone")).isEqualTo("IN_FLIGHT");
    gate.countDown();

    SHOP.awaitStatus("gone", "PENDING");
    assertThat(SHOP.pay("gone").text()).isEqualTo("{\"qr\":1}");
    assertThat(SHOP.deliveries("gone")).hasSize(1);
  }

  @Test
  void aFailedPaymentThatTurnsOutPaidIsNotCalledFailedAndLocksItsOrder() {
    BACKEND.answer(request -> Reply.status(402));
    SHOP.report("conflict", SHOP.pay("conflict").header("X-Payment-Channel"), "SUCCEEDED");

    Answer repeat = SHOP.pay("conflict");

    assertThat(repeat.status()).isEqualTo(409);
    assertThat(repeat.header("X-Payment-Status")).isEqualTo("UNKNOWN");
    assertThat(SHOP.pay("conflict-other", "conflict").status()).isEqualTo(409);
    assertThat(SHOP.document("conflict").json().path("conflict").asBoolean()).isTrue();
  }

  @Test
  void aReadWithAKeyAndAWriteWithoutOneAreNotGuarded() {
    BACKEND.clear();
    for (int i = 0; i < 2; i++) {
      Http.get(SHOP.stack().gateway("/orders"), KEY, "read");
      Http.get(SHOP.stack().gateway("/payments/1"), KEY, "read");
      SHOP.post("/orders", "{}");
      SHOP.post("/orders", "{}", KEY, "write");
    }

    assertThat(BACKEND.received()).hasSize(7);
    assertThat(SHOP.document("read").status()).isEqualTo(404);
  }

  @Test
  void refusalsAndUnguardedRequestsOnAPaymentPathAreCounted() {
    SHOP.pay("counted");
    SHOP.pay("counted-other", "counted");

    eventually(
        () -> {
          SHOP.post("/checkout", "{}", KEY, "checkout");
          SHOP.post("/checkout", "{}");
          assertThat(SHOP.stack().metric("switchback_guard_unguarded_total")).isPositive();
        });
    eventually(
        () ->
            assertThat(
                    SHOP.stack().metric("switchback_guard_requests_total{result=\"order_locked\"}"))
                .isPositive());
  }

  @Test
  void cancellingDoesNotExistWithoutAWayToClose() {
    SHOP.pay("uncancellable");

    assertThat(SHOP.post("/_switchback/payments/uncancellable/cancel", "").status()).isEqualTo(404);
    assertThat(SHOP.status("uncancellable")).isEqualTo("PENDING");
  }
}
