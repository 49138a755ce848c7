package dev.switchback.system.guard;

import static dev.switchback.system.guard.Shop.body;
import static dev.switchback.system.harness.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.switchback.system.harness.Answer;
import dev.switchback.system.harness.Backend;
import dev.switchback.system.harness.Received;
import dev.switchback.system.harness.Reply;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class FollowAndCancelTest {
  private static final Shop SHOP =
      Shop.open("payments: {retention: 1s, cancel_url: '$BACKEND/cancel/{key}'}");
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
  void aRefundGoesToItsOrdersChannelWhateverItsHealthAndNeverMoves() {
    String channel = SHOP.pay("followed").header("X-Payment-Channel");
    assertThat(SHOP.stack().cli("degrade", channel, "--reason", "test").exit()).isZero();
    BACKEND.answer(request -> Reply.status(421));
    try {
      for (int i = 0; i < 5; i++) {
        assertThat(refund("followed")).extracting(Received::channel).containsExactly(channel);
      }
    } finally {
      SHOP.stack().cli("restore", channel, "--now");
    }
    assertThat(SHOP.status("followed")).isEqualTo("PENDING");
  }

  @Test
  void anOrderNeverSeenGetsNoChannel() {
    assertThat(refund("stranger")).singleElement().extracting(Received::channel).isNull();
  }

  @Test
  void followAndStatusStillFindAPaymentThatHasLeftRedis() {
    BACKEND.answer(request -> Reply.status(200).header("X-Payment-Status", "SUCCEEDED"));
    String channel = SHOP.pay("old").header("X-Payment-Channel");
    eventually(() -> assertThat(SHOP.stack().redis().client().keys("hc:pay:*:old")).isEmpty());

    assertThat(refund("old")).extracting(Received::channel).containsExactly(channel);
    assertThat(SHOP.status("old")).isEqualTo("SUCCEEDED");
  }

  @Test
  void aConfirmedCancellationFreesTheOrderForAnotherWallet() {
    assertThat(cancel("abandoned", Reply.says("CANCELLED"))).isEqualTo("CANCELLED");
    assertThat(SHOP.pay("other-wallet", "abandoned").status()).isEqualTo(200);
  }

  @Test
  void aCancellationThatCameTooLateOrFailedKeepsTheOrderLocked() {
    assertThat(cancel("refused", Reply.status(500))).isNotEqualTo("CANCELLED");
    assertThat(SHOP.status("refused")).isEqualTo("PENDING");
    assertThat(SHOP.pay("refused-again", "refused").status()).isEqualTo(409);
    assertThat(cancel("just-paid", Reply.says("SUCCEEDED"))).isEqualTo("SUCCEEDED");
  }

  private static String cancel(String key, Reply backendSays) {
    BACKEND.answer(
        request -> request.target().equals("/payments") ? Reply.status(200) : backendSays);
    SHOP.pay(key);
    Answer answer = SHOP.post("/_switchback/payments/" + key + "/cancel", "");
    assertThat(answer.status()).as(answer.text()).isEqualTo(200);
    return answer.json().path("status").asText();
  }

  private static List<Received> refund(String order) {
    BACKEND.clear();
    SHOP.post("/refunds", body(order), Shop.KEY, "refund", "X-Payment-Channel", "chosen-by-client");
    return BACKEND.received();
  }
}
