package dev.switchback.system.upgrade;

import static dev.switchback.system.harness.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.switchback.redis.Redis;
import dev.switchback.system.harness.Answer;
import dev.switchback.system.harness.Http;
import dev.switchback.system.harness.Received;
import dev.switchback.system.harness.Reply;
import dev.switchback.system.harness.Stack;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * A payment service and its clients, using only what both releases have. The keys {@code a} and
 * {@code a.2} are both for the order {@code a}. JSON is written with single quotes.
 */
final class Merchant {
  static final String SETTINGS =
      """
      gateway: {timeout: 30s, live_health: false, workers: 1}
      routes: [{match: {path: /payments}, action: pay}]
      payments:
        order_field: order
        amount_field: amount
        amount_unit: major
        currency_field: currency
        retention: 1s
        status_url: '$BACKEND/status/{order}'
        query_after: [200ms]
        max_query_wait: 500ms
        not_found_grace: 1h
      """;

  private static final String KEY = "Idempotency-Key";

  private final Stack node;
  private final Map<String, Reply> answers = new ConcurrentHashMap<>();
  private final Map<String, Reply> statuses = new ConcurrentHashMap<>();
  private final Map<String, String> prices = new ConcurrentHashMap<>();

  Merchant(Stack node) {
    this.node = node;
    node.backend().answer(this::reply);
  }

  private Reply reply(Received request) {
    if (request.target().equals("/payments")) {
      return answers.getOrDefault(request.header(KEY), saying("SUCCEEDED"));
    }
    return statuses.getOrDefault(request.target(), Reply.status(404));
  }

  static Reply saying(String status) {
    return Reply.json(200, "{\"receipt\":\"from the service\"}").header("X-Payment-Status", status);
  }

  void answer(String key, Reply reply) {
    answers.put(key, reply);
  }

  void tellWhenAsked(String order, String status) {
    statuses.put("/status/" + order, Reply.says(status));
  }

  void price(String order, String amount, String currency) {
    prices.put(order, json("'amount':'%s','currency':'%s'".formatted(amount, currency)));
  }

  Answer pay(String key) {
    return pay(node, key);
  }

  Answer pay(Stack gateway, String key) {
    String order = key.replaceFirst("\\..*", "");
    String price = prices.getOrDefault(order, "'amount':'1.00','currency':'CNY'");
    return Http.post(
        gateway.gateway("/payments"), json("{'order':'%s',%s}".formatted(order, price)), KEY, key);
  }

  /** The key of each payment that reached the service. */
  List<String> sent() {
    return node.backend().received().stream()
        .filter(request -> request.target().equals("/payments"))
        .map(request -> request.header(KEY))
        .toList();
  }

  static Answer report(Stack daemon, String order, String status) {
    String report = json("{'order':'%s','channel':'bank','status':'%s'}".formatted(order, status));
    return daemon.api("POST", "/v1/payments/report", report);
  }

  JsonNode get(String path) {
    return succeeded(node.api("GET", path, null));
  }

  JsonNode post(String path, String body) {
    return succeeded(node.api("POST", path, json(body), KEY, path));
  }

  private static JsonNode succeeded(Answer answer) {
    assertThat(answer.status()).as(answer.text()).isIn(200, 201);
    return answer.json();
  }

  void awaitGoneFromRedis(String order) {
    node.awaitPayment(order, "SUCCEEDED");
    try (Redis redis = Redis.connect(node.config().redis())) {
      eventually(() -> assertThat(redis.client().keys("*:" + order)).isEmpty());
    }
  }

  private static String json(String singleQuoted) {
    return singleQuoted.replace('\'', '"');
  }
}
