package dev.switchback.system.journal;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.switchback.harness.Program;
import dev.switchback.system.harness.Answer;
import dev.switchback.system.harness.Reply;
import dev.switchback.system.harness.Stack;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Cancelling and resolving by hand must never free an order that is, or can still be, paid. */
class OperatorActionsTest {
  @AutoClose
  private static final Stack STACK =
      Stack.create(StatusService.URLS)
          .configure("payments: {query_after: [1h], max_query_wait: 1h}")
          .startDaemon();

  private static final Till TILL = new Till(STACK);
  private static final StatusService SERVICE = new StatusService(STACK.backend());

  private static Reply says(String status) {
    return Reply.json(200, "{\"status\":\"" + status + "\"}");
  }

  private static Program.Result cancel(Stack stack, String name) {
    return stack.cli("payment", "cancel", name, "--reason", "换银行卡");
  }

  private static JsonNode order(Stack stack, String attempt) {
    return stack.api("GET", "/v1/orders?attempt=" + attempt, null).json();
  }

  private static String retry(String key) {
    return TILL.tryClaim(key + "-again", "order", "order-" + key, "channel", "bank");
  }

  @Test
  void aConfirmedCloseFreesTheOrderAndRecordsWhoAndWhy() {
    String attempt = TILL.pay("closed", "PENDING");
    SERVICE.onClose("closed", () -> says("CANCELLED"));
    assertThat(order(STACK, attempt).at("/attempts/0").toString())
        .contains("\"askable\":true", "\"cancellable\":true");

    assertThat(cancel(STACK, "order-closed").out()).contains("is CANCELLED, was PENDING");

    JsonNode step = TILL.show("closed").at("/timeline/2");
    assertThat(TILL.show("closed").at("/timeline/3/source").asText()).isEqualTo("close");
    assertThat(step.path("actor").asText()).contains(System.getProperty("user.name"), "(admin)");
    assertThat(step.path("detail").asText()).isEqualTo("asked to cancel: 换银行卡");
    assertThat(order(STACK, attempt).path("standing").asText()).isEqualTo("not_paid");
    assertThat(
            STACK.api("POST", "/v1/payments/" + attempt + "/cancel", "{\"reason\":\"x\"}").text())
        .contains("unchanged");
    assertThat(SERVICE.closes("closed")).hasSize(1);
    assertThat(retry("closed")).isEqualTo("claimed");
  }

  @Test
  void whoAndWhyAreKeptWhenOtherNewsOfTheCloseComesFirst() {
    String attempt = TILL.pay("overtaken", "PENDING");
    SERVICE.onClose(
        "overtaken",
        () -> {
          TILL.verify(attempt, "CANCELLED");
          return says("CANCELLED");
        });

    assertThat(cancel(STACK, "overtaken").exit()).isZero();

    assertThat(STACK.cli("payment", "show", "overtaken").out()).contains("(admin)", "换银行卡");
  }

  @Test
  void aRetryOnTheSameChannelIsCancelledAtOnceToo() {
    TILL.pay("declined", "FAILED");
    TILL.pay("retried", "PENDING", "order", "order-declined");
    SERVICE.onClose("retried", () -> says("CANCELLED"));

    assertThat(cancel(STACK, "order-declined").out()).contains("is CANCELLED, was PENDING");
  }

  @Test
  void anotherIdentitysOrderOfTheSameNumberIsNotCancelledInItsPlace() {
    TILL.pay("north", "SUCCEEDED", "order", "shared", "identity", "north");
    TILL.pay("south", "PENDING", "order", "shared", "identity", "south");

    assertThat(cancel(STACK, "shared").err()).contains("several orders", "--identity");
    assertThat(SERVICE.closes("south")).isEmpty();
  }

  @Test
  void aCustomerWhoPaidMeanwhileHasPaid() {
    TILL.pay("quick", "PENDING");
    SERVICE.onClose("quick", () -> says("CANCELLED"));
    SERVICE.onQuery("quick", says("SUCCEEDED"));

    Program.Result refused = cancel(STACK, "quick");

    assertThat(refused.exit()).isOne();
    assertThat(refused.err()).contains("paid meanwhile");
    assertThat(TILL.status("quick")).isEqualTo("SUCCEEDED");
  }

  @Test
  void aCloseThatIsNotConfirmedLeavesTheOrderLocked() {
    TILL.pay("unconfirmed", "UNKNOWN");
    SERVICE.onClose("unconfirmed", () -> Reply.status(500));

    assertThat(cancel(STACK, "unconfirmed").err()).contains("still UNKNOWN", "not closed");
    assertThat(retry("unconfirmed")).isEqualTo("order_locked");
  }

  @Test
  void whatIsBeingSentOrInConflictIsNotClosed() {
    String flying = TILL.claim("flying");
    TILL.pay("short", "PENDING");
    TILL.report("SUCCEEDED", "key", "short", "amount", 1);

    assertThat(cancel(STACK, "flying").err()).contains("still being sent");
    assertThat(cancel(STACK, "short").err()).contains("conflict");
    assertThat(order(STACK, flying).at("/attempts/0/cancellable").asText()).isEqualTo("false");
    assertThat(SERVICE.closes("flying")).isEmpty();
    assertThat(SERVICE.closes("short")).isEmpty();
  }

  @Test
  void withNobodyToAskItSaysSo() {
    try (Stack alone = Stack.create().startDaemon()) {
      String attempt = new Till(alone).pay("k", "PENDING");

      assertThat(order(alone, attempt).at("/attempts/0").toString())
          .contains("\"askable\":false", "\"cancellable\":false");
      assertThat(cancel(alone, "k").err()).contains("cancel_url").doesNotContain("--");
    }
  }

  @Test
  void aResolveDoesNotCloseAConflictThatOpenedAfterItsOperatorLooked() {
    String attempt = TILL.pay("raced", "UNKNOWN");
    String seen = TILL.show("raced").path("rev").asText();
    TILL.verify(attempt, "FAILED");
    TILL.verify(attempt, "SUCCEEDED");

    Answer stale =
        STACK.api(
            "POST",
            "/v1/payments/" + attempt + "/resolve",
            "{\"status\":\"FAILED\",\"reason\":\"x\",\"rev\":" + seen + "}");

    assertThat(stale.status()).isEqualTo(409);
    assertThat(stale.text()).contains("changed since", "open conflict");
    assertThat(resolveAt(seen).err()).contains("changed since");
    assertThat(order(STACK, attempt).path("standing").asText()).isEqualTo("paid_after_failure");
    assertThat(STACK.cli("payment", "show", "raced").out()).containsPattern("revision +4");
    assertThat(resolveAt("4").exit()).isZero();
  }

  private static Program.Result resolveAt(String rev) {
    return STACK.cli("payment", "resolve", "raced", "--status=failed", "--reason=x", "--rev", rev);
  }
}
