package dev.switchback.system.guard;

import static org.assertj.core.api.Assertions.assertThat;

import dev.switchback.json.Json;
import dev.switchback.system.harness.Answer;
import dev.switchback.system.harness.Http;
import dev.switchback.system.harness.Reply;
import dev.switchback.system.harness.Stack;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** A service whose answer has the payment's only name, and comes after the deadline. */
class LateAnswerTest {
  private static final Map<String, Reply> REPLIES = new ConcurrentHashMap<>();
  private static Stack stack;

  private final CountDownLatch mayAnswer = new CountDownLatch(1);

  @BeforeAll
  static void start() {
    stack =
        Stack.create(
                """
                gateway: {timeout: 2s}
                routes: [{match: {path: /payments}, action: pay}]
                payments: {order_field: order, reference_field: data.id}
                """)
            .allowLog("failed: timeout")
            .start();
    stack
        .backend()
        .answer(request -> REPLIES.get(Json.tree(request.text()).path("order").asText()));
  }

  @AfterAll
  static void stop() {
    stack.close();
  }

  private static Answer pay(String order) {
    return Http.post(stack.gateway("/payments"), "{\"order\":\"" + order + "\"}");
  }

  private void timeOut(String order, Reply late) {
    REPLIES.put(order, late.once(mayAnswer));
    Answer first = pay(order);
    assertThat(first.status()).isEqualTo(504);
    assertThat(first.header("X-Payment-Status")).isEqualTo("UNKNOWN");
    assertThat(first.header("Connection")).isEqualTo("close");
    assertThat(pay(order).status()).isEqualTo(409);
    mayAnswer.countDown();
  }

  @Test
  void theRetryGetsTheCodeThatCameLate() {
    String code = "{\"data\":{\"id\":\"P1\",\"qr\":\"weixin://code\"}}";
    timeOut("slow", Reply.json(200, code));

    stack.awaitPayment("slow", "PENDING");
    assertThat(stack.payment("slow").path("channel_reference").asText()).isEqualTo("P1");
    Answer retry = pay("slow");
    assertThat(retry.json()).isEqualTo(Json.tree(code));
    assertThat(retry.header("Idempotent-Replayed")).isEqualTo("true");
  }

  @Test
  void aLateNotSentFreesTheOrder() {
    timeOut("unreached", Reply.status(421));

    stack.awaitPayment("unreached", "RELEASED");
    assertThat(stack.backend().received())
        .filteredOn(request -> request.text().contains("unreached"))
        .hasSize(1);
    REPLIES.put("unreached", Reply.json(200, "{\"data\":{\"id\":\"P2\"}}"));
    assertThat(pay("unreached").status()).isEqualTo(200);
  }

  @Test
  void theOrderIsNotShownToTheInternet() {
    REPLIES.put("guessed", Reply.json(200, "{\"data\":{\"id\":\"P3\"}}"));
    pay("guessed");
    String url = stack.gateway("/_switchback/orders/guessed");

    assertThat(Http.get(url, "X-Forwarded-For", "10.0.0.1").status()).isEqualTo(200);
    assertThat(Http.get(url, "X-Forwarded-For", "10.0.0.1, 203.0.113.7").status()).isEqualTo(403);
  }
}
