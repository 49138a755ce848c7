package dev.switchback.system.observe;

import static dev.switchback.system.observe.Newcomer.observed;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.switchback.system.harness.Answer;
import dev.switchback.system.harness.Http;
import dev.switchback.system.harness.Reply;
import dev.switchback.system.harness.Stack;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ObservedRefundsTest {
  @AutoClose
  private final Stack stack =
      Newcomer.starter()
          .configure("{payments: {amount_field: total_fee}, refunds: {amount_field: refund_fee}}");

  @BeforeEach
  void answer() {
    stack
        .backend()
        .answer(
            request ->
                Reply.status(
                    request.text().contains("declined&total")
                        ? 402
                        : request.text().contains("=lost") ? 500 : 200));
  }

  private Answer post(String path, String form, String... key) {
    Stream<String> type = Stream.of("Content-Type", "application/x-www-form-urlencoded");
    Stream<String> keys = Stream.of(key).flatMap(one -> Stream.of("Idempotency-Key", one));
    return Http.post(stack.gateway(path), form, Stream.concat(type, keys).toArray(String[]::new));
  }

  private Answer pay(String order) {
    return post("/payments", "out_trade_no=" + order + "&total_fee=1000");
  }

  private Answer refund(String order, String number, int fee, String... key) {
    String form = "out_trade_no=%s&out_refund_no=%s&refund_fee=%d";
    return post("/refunds", form.formatted(order, number, fee), key);
  }

  private static List<String> effects(JsonNode report, String route) {
    return report
        .get("effects")
        .valueStream()
        .filter(effect -> effect.path("route").asText().equals(route))
        .map(effect -> effect.path("effect").asText() + " " + effect.path("requests"))
        .toList();
  }

  @Test
  void everyRefundPassesUntouchedAndTheReportSaysWhatItWouldHaveMet() {
    stack.start();
    pay("paid");
    pay("declined");

    refund("paid", "r1", 300);
    refund("paid", "r1", 300);
    refund("paid", "r1", 301);
    refund("paid", "r1", 300, "another");
    refund("paid", "lost", 300);
    refund("paid", "r2", 401);
    refund("declined", "r3", 1);
    refund("old", "r4", 1);
    refund("unread", "r5", 0);

    assertThat(stack.backend().received()).hasSize(11).allMatch(one -> one.channel() == null);
    JsonNode report = observed(stack, 11);
    assertThat(effects(report, "routes[0]")).containsExactly("guarded 2");
    assertThat(effects(report, "routes[1]"))
        .containsExactlyInAnyOrder(
            "refund_guarded 1",
            "repeat 1",
            "key_reused 1",
            "refund_locked 1",
            "unconfirmed 1",
            "refund_exceeds_payment 1",
            "order_not_paid 1",
            "order_never_seen 1",
            "invalid_amount 1");
    assertThat(report.path("changed").asInt()).isEqualTo(7);
    assertThat(report.get("orders").findValuesAsText("path")).containsExactly("/payments");
    assertThat(stack.cli("observed").out()).contains("the refund was above what was left");
    assertThat(Http.get(stack.gateway("/_switchback/refunds/r1")).status()).isEqualTo(404);

    stack.configure("gateway: {mode: enforce}").reload();
    assertThat(pay("old").header("X-Payment-Channel")).as("a refund marks no order").isNotNull();
  }

  @Test
  void refundsAreRehearsedAgainstPaymentsThatAreGuardedAlready() {
    stack.configure(
        """
        routes:
          - {match: {path: /payments}, action: pay, mode: enforce}
          - {match: {path: /refunds}, action: refund}
        """);
    stack.start();
    String channel = pay("paid").header("X-Payment-Channel");

    refund("paid", "r1", 600);
    refund("paid", "r2", 600);

    JsonNode report = observed(stack, 2);
    assertThat(effects(report, "routes[1]"))
        .containsExactly("refund_exceeds_payment 1", "refund_guarded 1");
    assertThat(report.at("/effects/1/channels/" + channel).asInt()).isOne();
  }

  @Test
  void explainDescribesARefundAndItsReads() {
    stack.configure("routes: [{match: {path: /refunds}, action: refund}]").startGateway();
    String target = "/refunds?out_trade_no=A1&out_refund_no=R1";

    assertThat(stack.cli("explain", target + "&refund_fee=30", "-H", "Idempotency-Key: k").out())
        .contains("Key      k", "Refund   R1", "Order    A1", "Amount   0.30 (30 in minor units)")
        .contains("answered from its refund", "the channel that took the order");
    assertThat(stack.cli("explain", target).out()).contains("Key      R1", "all that is left");
    assertThat(stack.cli("explain", target, "-X", "GET").out())
        .contains("the channel that holds its order")
        .doesNotContain("Guard");
  }
}
