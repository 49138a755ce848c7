package dev.switchback.system.guard;

import static dev.switchback.system.harness.Eventually.eventually;
import static dev.switchback.system.harness.Reply.says;
import static org.assertj.core.api.Assertions.assertThat;

import dev.switchback.system.harness.Answer;
import dev.switchback.system.harness.Reply;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** An order with more than one attempt, or more than one charge. */
class RetriedOrdersTest {
  private static final Shop SHOP =
      Shop.open(
          """
          routes:
            - {match: {path: /cards}, action: pay, channels: [bank]}
            - {match: {path: /wallets}, action: pay, channels: [wechat]}
            - {match: {path: /brief}, action: pay, channels: [bank], timeout: 1s}
            - {match: {path: /payments}, action: pay}
          payments:
            amount_field: amount
            retention: 300ms
            query_after: [50ms]
            max_query_wait: 50ms
            not_found_grace: 1s
            status_url: $BACKEND/status/{order}
            cancel_url: $BACKEND/cancel/{order}
          """);

  @AfterAll
  static void close() {
    SHOP.close();
  }

  @ParameterizedTest(name = "first {0}, then the service says {1}; the first has left Redis: {2}")
  @CsvSource({
    "FAILED,   FAILED,    false",
    "FAILED,   CANCELLED, false",
    "FAILED,   PENDING,   false",
    "RELEASED, FAILED,    false",
    "FAILED,   FAILED,    true"
  })
  void oldNewsDoesNotFreeARetryWhoseAnswerWasLost(String first, String news, boolean hasLeft) {
    String order = first + news + hasLeft;
    AtomicInteger queries = new AtomicInteger();
    answer(Reply.status(402).header("X-Payment-Status", first));
    pay("/cards", order + 1, order);
    if (hasLeft) {
      eventually(() -> assertThat(SHOP.stack().redis().client().keys("*" + order + "*")).isEmpty());
    }
    SHOP.stack()
        .backend()
        .answer(
            request -> {
              queries.addAndGet(request.target().equals("/status/" + order) ? 1 : 0);
              return request.target().endsWith("/" + order) ? says(news) : Reply.drop();
            });

    pay("/cards", order + 2, order);
    eventually(() -> assertThat(queries).hasValueGreaterThan(1));
    assertThat(report(order, "bank", news, "").json().path("result").asText()).isEqualTo("ignored");
    SHOP.post("/_switchback/payments/" + order + "2/cancel", "");

    assertThat(SHOP.status(order + 2)).isEqualTo("UNKNOWN");
    assertThat(SHOP.pay(order + 3, order).status()).isEqualTo(409);
    assertThat(SHOP.deliveries(order)).hasSize(2);
  }

  @Test
  void aServiceThatGoesByOrderAloneDoesNotFreeARetryOnAnotherChannel() {
    AtomicInteger queries = new AtomicInteger();
    answer(Reply.status(402));
    pay("/wallets", "moved1", "moved");
    SHOP.stack()
        .backend()
        .answer(
            request ->
                request.target().equals("/status/moved") && queries.incrementAndGet() > 0
                    ? says("FAILED")
                    : Reply.drop());

    pay("/cards", "moved2", "moved");
    eventually(() -> assertThat(queries).hasValueGreaterThan(1));

    assertThat(SHOP.pay("moved3", "moved").status()).isEqualTo(409);
  }

  @Test
  void aFailureThatIsAskedForAfterTheGraceFreesTheRetry() {
    answer(Reply.status(402));
    pay("/brief", "late1", "late");
    SHOP.stack()
        .backend()
        .answer(request -> request.target().equals("/status/late") ? says("FAILED") : Reply.drop());

    assertThat(pay("/brief", "late2", "late").header("X-Payment-Status")).isEqualTo("UNKNOWN");

    SHOP.awaitStatus("late2", "FAILED");
  }

  @Test
  void anAttemptIsNotSentOnOnceAnEarlierOneIsReportedPaid() {
    answer(Reply.status(402));
    pay("/cards", "waits1", "waits");
    CountDownLatch reported = new CountDownLatch(1);
    SHOP.stack().backend().answer(request -> Reply.status(421).once(reported));
    CompletableFuture<Answer> second = SHOP.startPaying("waits2", "waits");
    SHOP.awaitDeliveries("waits", 2);

    SHOP.report("waits1", "bank", "SUCCEEDED");
    reported.countDown();

    assertThat(second.join().status()).isEqualTo(409);
    assertThat(second.join().json().path("code").asText()).isEqualTo("order_locked");
    assertThat(SHOP.deliveries("waits")).hasSize(2);
  }

  @Test
  void aPaymentOfAnotherAmountFreesItsOrderOnceItIsRefunded() {
    answer(Reply.json(200, "{}").header("X-Payment-Status", "SUCCEEDED"));
    String body = "{\"order\":\"short\",\"amount\":100}";
    SHOP.post("/cards", body, Shop.KEY, "short1");
    report("short", "bank", "SUCCEEDED", ",\"amount\":1");
    assertThat(SHOP.post("/cards", body, Shop.KEY, "short2").status()).isEqualTo(409);

    SHOP.stack().cli("payment", "resolve", "short1", "--status", "CANCELLED", "--reason", "refund");

    assertThat(SHOP.status("short1")).isEqualTo("CANCELLED");
    assertThat(SHOP.post("/cards", body, Shop.KEY, "short2").status()).isEqualTo(200);
  }

  private static Answer pay(String path, String key, String order) {
    return SHOP.post(path, Shop.body(order), Shop.KEY, key);
  }

  private static void answer(Reply reply) {
    SHOP.stack().backend().answer(request -> reply);
  }

  private static Answer report(String order, String channel, String status, String more) {
    String report =
        "{\"order\":\"%s\",\"channel\":\"%s\",\"status\":\"%s\"%s}"
            .formatted(order, channel, status, more);
    return SHOP.stack().api("POST", "/v1/payments/report", report);
  }
}
