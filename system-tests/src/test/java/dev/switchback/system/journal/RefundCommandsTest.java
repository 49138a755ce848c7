package dev.switchback.system.journal;

import static dev.switchback.system.harness.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.switchback.harness.Program;
import dev.switchback.json.Json;
import dev.switchback.system.harness.Answer;
import dev.switchback.system.harness.Http;
import dev.switchback.system.harness.Reply;
import dev.switchback.system.harness.Stack;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/** Refunds made through the gateway, as an operator and a merchant's programs see them. */
class RefundCommandsTest {
  @Nested
  class OnSqlite extends Desk {
    OnSqlite() {
      super(Store.SQLITE);
    }
  }

  @Nested
  class OnPostgres extends Desk {
    OnPostgres() {
      super(Store.POSTGRES);
    }
  }

  @TestInstance(TestInstance.Lifecycle.PER_CLASS)
  abstract static class Desk {
    private static final String REFUNDS =
        """
        routes:
          - {match: {path: /payments}, action: pay, channels: [bank]}
          - {match: {path: /refunds}, action: refund}
        payments: {order_field: order, amount_field: amount}
        refunds: {id_field: refund}
        """;

    private final Store store;
    private final Hook hook = new Hook();
    private Stack stack;
    private Till till;

    Desk(Store store) {
      this.store = store;
    }

    @BeforeAll
    void start() {
      hook.takeAll();
      stack = Stack.create(REFUNDS + store.yaml() + hook.yaml("shop")).start();
      stack
          .backend()
          .answer(
              request -> Reply.status(200).header("X-Payment-Status", request.header("X-Wanted")));
      till = new Till(stack);
    }

    @AfterAll
    void stop() {
      stack.close();
      hook.close();
    }

    private Answer send(String path, String key, String wanted, Object... fields) {
      String body = Json.write(Till.fields(fields));
      return Http.post(stack.gateway(path), body, "Idempotency-Key", key, "X-Wanted", wanted);
    }

    private void pay(String order, String wanted) {
      Answer answer = send("/payments", "key-" + order, wanted, "order", order, "amount", 1000);
      assertThat(answer.header("X-Payment-Status")).as(answer.text()).isEqualTo(wanted);
    }

    private Answer tryRefund(String order, String number, int amount, String wanted) {
      return send(
          "/refunds", "key-" + number, wanted, "order", order, "refund", number, "amount", amount);
    }

    private void refund(String order, String number, int amount, String wanted) {
      Answer answer = tryRefund(order, number, amount, wanted);
      assertThat(answer.header("X-Payment-Status")).as(answer.text()).isEqualTo(wanted);
    }

    private String attemptOf(String refund) {
      return till.list("kind=refund&q=" + refund).at("/payments/0/attempt").asText();
    }

    private Program.Result fail(String name) {
      return stack.cli("payment", "resolve", name, "--status", "failed", "--reason", "no trace");
    }

    @Test
    void anOrderIsShownWithItsRefundsAndWhatIsLeft() {
      pay("shown", "SUCCEEDED");
      refund("shown", "shown-1", 300, "SUCCEEDED");
      refund("shown", "shown-2", 200, "UNKNOWN");
      refund("shown", "shown-3", 100, "FAILED");

      assertThat(stack.cli("payment", "show", "shown").out())
          .containsPattern("refunded +3.00\nreserved +2.00\nleft +5.00")
          .containsSubsequence("refund      shown-1", "SUCCEEDED", "shown-2", "UNKNOWN", "shown-3")
          .containsOnlyOnce("key-shown-2");
      assertThat(stack.cli("payment", "show", "key-shown-2").out())
          .containsSubsequence("refund", "shown-2", "IN_FLIGHT", "UNKNOWN")
          .doesNotContain("shown-1", "reserved");
      JsonNode json = stack.cli("payment", "show", "shown", "--json").json();
      assertThat(json.path("payments")).hasSize(1);
      assertThat(json.at("/payments/0/refunds")).hasSize(3);
      assertThat(till.show("shown-2")).isEqualTo(till.show("shown"));
      JsonNode refund = stack.api("GET", "/v1/payments/" + attemptOf("shown-2"), null).json();
      assertThat(refund.path("payment")).isEqualTo(json.at("/payments/0/attempt"));
    }

    @Test
    void aPersonsListHasRefundsAndAProgramsOnlyIfItAsks() {
      pay("listed", "SUCCEEDED");
      refund("listed", "listed-1", 1, "UNKNOWN");
      refund("listed", "listed-2", 1, "SUCCEEDED");

      assertThat(stack.cli("payment", "list", "--state", "UNKNOWN").out())
          .containsPattern("key-listed-1 +listed +bank +refund UNKNOWN")
          .doesNotContain("listed-2");
      assertThat(stack.cli("payment", "list", "--kind", "refund").out())
          .contains("key-listed-1", "key-listed-2")
          .doesNotContain("key-listed ");
      assertThat(
              stack.cli("payment", "list", "--state", "UNKNOWN", "--json").json().path("payments"))
          .isEmpty();
      assertThat(till.keys("state=UNKNOWN")).isEmpty();
      assertThat(till.keys("kind=refund&q=listed&state=SUCCEEDED&channel=bank"))
          .containsExactly("key-listed-2");
      assertThat(stack.api("GET", "/v1/payments?kind=payout", null).text())
          .contains("one of payment, refund");
      eventually(
          () ->
              assertThat(stack.metric("switchback_refunds_unknown{channel=\"bank\"}"))
                  .isPositive());
      assertThat(stack.metric("switchback_payments_unknown{channel=\"bank\"}")).isZero();
      assertThat(stack.metric("switchback_refund_changes_total{state=\"UNKNOWN\"}")).isPositive();
      assertThat(stack.metric("switchback_journal_changes_total{state=\"UNKNOWN\"}")).isNaN();
    }

    @Test
    void aRefundThatIsFailedByHandGivesItsAmountBack() {
      pay("by-hand", "SUCCEEDED");
      refund("by-hand", "by-hand-1", 900, "UNKNOWN");
      assertThat(tryRefund("by-hand", "by-hand-2", 900, "SUCCEEDED").status()).isEqualTo(422);

      assertThat(fail("by-hand").err()).contains("nothing is open", attemptOf("by-hand-1"));
      assertThat(fail("by-hand-1").out())
          .startsWith("refund attempt")
          .contains("is FAILED, was UNKNOWN");

      refund("by-hand", "by-hand-2", 900, "SUCCEEDED");
      assertThat(till.show("by-hand").path("refundable").asInt()).isEqualTo(100);
      assertThat(stack.cli("payment", "show", "by-hand-1").out())
          .containsPattern("operator.*no trace");
    }

    @Test
    void aNameOfBothKindsIsRefusedAndARefundsNameLeavesItsPaymentAlone() {
      pay("twin", "PENDING");
      refund("twin", "twin", 1, "UNKNOWN");
      refund("twin", "twin-over", 1, "SUCCEEDED");
      String payment = till.show("twin").path("attempt").asText();
      String refund = till.list("kind=refund&q=key-twin").at("/payments/0/attempt").asText();

      assertThat(fail("twin").err()).contains("a payment and a refund", payment, refund);
      assertThat(fail("twin-over").err()).contains("nothing is open");
      assertThat(fail(refund).exit()).isZero();

      assertThat(till.status(payment)).isEqualTo("PENDING");
    }

    @Test
    void anOrderWithRefundsAndNoPaymentIsShownButNotResolved() {
      refund("stranger", "stranger-1", 50, "UNKNOWN");

      assertThat(stack.cli("payment", "show", "stranger").out())
          .contains("stranger-1")
          .doesNotContain("\nchannel");
      assertThat(fail("stranger").err()).contains("has no payment", attemptOf("stranger-1"));
      assertThat(fail("stranger-1").out()).contains(attemptOf("stranger-1") + " is FAILED");
    }

    @Test
    void eachEndOfARefundIsAnEventOfItsOwnType() {
      pay("told", "SUCCEEDED");
      refund("told", "told-succeeded", 10, "SUCCEEDED");
      refund("told", "told-failed", 10, "FAILED");
      for (String end : List.of("cancelled", "released")) {
        refund("told", "told-" + end, 10, "UNKNOWN");
        till.resolve(attemptOf("told-" + end), end);
      }
      till.awaitDelivered();

      assertThat(List.of("succeeded", "failed", "cancelled", "released"))
          .allSatisfy(
              end -> assertThat(hook.types("key-told-" + end)).containsExactly("refund." + end));
      assertThat(hook.types("key-told")).containsExactly("payment.succeeded");
      JsonNode data = Json.tree(hook.tries("key-told-failed").get(0).text()).path("data");
      assertThat(List.of("kind", "refund", "order", "channel", "amount"))
          .map(field -> data.path(field).asText())
          .containsExactly("refund", "told-failed", "told", "bank", "10");
    }

    @Test
    void aRefundThatSucceedsAfterItFailedIsAConflictThatReservesItsAmount() {
      pay("disputed", "SUCCEEDED");
      refund("disputed", "disputed-1", 400, "FAILED");

      till.verify(attemptOf("disputed-1"), "SUCCEEDED");

      assertThat(stack.cli("payment", "list", "--conflicts").out())
          .contains("refund FAILED (conflict)");
      assertThat(stack.cli("payment", "show", "disputed-1").out())
          .contains("refunded although FAILED");
      assertThat(till.keys("conflict=true")).isEmpty();
      assertThat(till.show("disputed").path("refunding").asInt()).isEqualTo(400);
      eventually(() -> assertThat(stack.metric("switchback_refund_conflicts_open")).isOne());
      assertThat(stack.metric("switchback_payment_conflicts_open")).isZero();

      till.resolve(attemptOf("disputed-1"), "SUCCEEDED");
      till.awaitDelivered();

      assertThat(till.show("disputed").path("refunded").asInt()).isEqualTo(400);
      assertThat(hook.types("key-disputed-1"))
          .containsExactly(
              "refund.failed", "refund.conflict", "refund.conflict_closed", "refund.succeeded");
    }
  }
}
