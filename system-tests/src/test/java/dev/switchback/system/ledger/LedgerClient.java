package dev.switchback.system.ledger;

import static dev.switchback.system.harness.Eventually.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.switchback.system.harness.Answer;
import dev.switchback.system.harness.Stack;
import java.net.URLEncoder;
import java.util.concurrent.atomic.AtomicReference;

/** The ledger's routes, as a merchant's service calls them. JSON is written with single quotes. */
final class LedgerClient {
  static final String BANK = "bank";

  private final Stack stack;
  private int accounts;

  LedgerClient(Stack stack) {
    this.stack = stack;
    open("{'id':'bank','currency':'CNY','allow_negative':true}");
  }

  Answer open(String json) {
    return stack.api("POST", "/v1/accounts", json.replace('\'', '"'));
  }

  String funded(long amount) {
    return funded(amount, 1);
  }

  String funded(long amount, int shards) {
    String id = "user-" + accounts++;
    assertThat(open("{'id':'%s','currency':'CNY','shards':%d}".formatted(id, shards)).status())
        .isEqualTo(201);
    if (amount > 0) {
      assertThat(transfer("fund-" + id, BANK, id, amount).status()).isEqualTo(201);
    }
    return id;
  }

  Answer transfer(String key, String from, String to, Object amount) {
    return post("/v1/transfers", key, leg(from, to, amount));
  }

  /** Retries only while the daemon is unreachable, so a deadlock's 503 is an answer. */
  Answer transferUntilAnswered(String key, String from, String to, long amount) {
    AtomicReference<Answer> answer = new AtomicReference<>();
    eventually(() -> answer.set(transfer(key, from, to, amount)));
    return answer.get();
  }

  Answer hold(String paymentKey, String first, long firstAmount, String second, long secondAmount) {
    return post(
        "/v1/holds",
        "hold-" + paymentKey,
        "{'payment_key':'%s','legs':[%s,%s]}"
            .formatted(paymentKey, leg(first, BANK, firstAmount), leg(second, BANK, secondAmount)));
  }

  String holdState(String id) {
    return stack.api("GET", "/v1/holds/" + id, null).json().path("state").asText();
  }

  long balance(String id) {
    return account(id).required("balance").asLong();
  }

  long held(String id) {
    return account(id).required("held").asLong();
  }

  private JsonNode account(String id) {
    String segment = URLEncoder.encode(id, UTF_8).replace("+", "%20");
    return stack.api("GET", "/v1/accounts/" + segment, null).json();
  }

  private static String leg(String from, String to, Object amount) {
    return "{'from':'%s','to':'%s','amount':%s}".formatted(from, to, amount);
  }

  private Answer post(String path, String key, String json) {
    return stack.api("POST", path, json.replace('\'', '"'), "Idempotency-Key", key);
  }
}
