package dev.switchback.system.guard;

import static dev.switchback.system.harness.Eventually.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.switchback.payment.SqlJournal;
import dev.switchback.payment.Target;
import dev.switchback.sql.Database;
import dev.switchback.system.harness.Answer;
import dev.switchback.system.harness.Http;
import dev.switchback.system.harness.Received;
import dev.switchback.system.harness.Stack;
import java.net.URLEncoder;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** A client of the gateway. Unless a test says otherwise, a payment's order is named as its key. */
record Shop(Stack stack) implements AutoCloseable {
  static final String KEY = "Idempotency-Key";

  private static final String SETTINGS =
      """
      gateway: {timeout: 30s, live_health: false}
      redis: {timeout: 20s}
      payments: {order_field: order}
      routes:
        - {match: {path: /payments}, action: pay}
        - {match: {path: /refunds}, action: follow}
      """;

  static Shop open(String yaml) {
    return new Shop(Stack.create(SETTINGS).configure(yaml).start());
  }

  static String body(String order) {
    return "{\"order\":\"" + order + "\"}";
  }

  static String escaped(String text) {
    return URLEncoder.encode(text, UTF_8).replace("+", "%20");
  }

  Answer pay(String key) {
    return pay(key, key);
  }

  Answer pay(String key, String order) {
    return post("/payments", body(order), KEY, key);
  }

  CompletableFuture<Answer> startPaying(String key, String order) {
    return Http.postAsync(stack.gateway("/payments"), body(order), KEY, key);
  }

  Answer post(String target, String body, String... headers) {
    return Http.post(stack.gateway(target), body, headers);
  }

  Answer document(String key, String... headers) {
    return Http.get(stack.gateway("/_switchback/payments/" + escaped(key)), headers);
  }

  String status(String key) {
    return document(key).json().path("status").asText();
  }

  void awaitStatus(String key, String status) {
    eventually(() -> assertThat(status(key)).isEqualTo(status));
  }

  /** What reached the backend for this order. */
  List<Received> deliveries(String order) {
    return stack.backend().received().stream()
        .filter(request -> request.text().equals(body(order)))
        .toList();
  }

  void awaitDeliveries(String order, int count) {
    eventually(() -> assertThat(deliveries(order)).hasSize(count));
  }

  void report(String key, String channel, String status) {
    String report =
        "{\"key\":\"%s\",\"channel\":\"%s\",\"status\":\"%s\"}".formatted(key, channel, status);
    Answer answer = stack.api("POST", "/v1/payments/report", report);
    assertThat(answer.status()).as(answer.text()).isIn(200, 409);
  }

  /** Waits until the SQL journal has the key's payment in this state. */
  void awaitJournalled(String key, String status) {
    awaitJournalled("", key, status);
  }

  void awaitJournalled(String identity, String key, String status) {
    try (Database database = new Database(stack.config().database())) {
      SqlJournal journal = new SqlJournal(database);
      eventually(
          () ->
              assertThat(journal.holder(Target.key(identity, key)).orElseThrow().state())
                  .hasToString(status));
    }
  }

  @Override
  public void close() {
    stack.close();
  }
}
