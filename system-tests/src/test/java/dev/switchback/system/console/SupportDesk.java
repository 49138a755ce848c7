package dev.switchback.system.console;

import static dev.switchback.system.harness.Eventually.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.switchback.json.Json;
import dev.switchback.system.harness.Answer;
import dev.switchback.system.harness.Http;
import dev.switchback.system.harness.Received;
import dev.switchback.system.harness.RefundDesk;
import dev.switchback.system.harness.Reply;
import dev.switchback.system.harness.Stack;
import java.net.URLEncoder;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.Jdbi;

/** A shop whose orders a test puts into any state, and a browser in which to look at them. */
final class SupportDesk implements AutoCloseable {
  static final String HOSTILE = "a/b#c%2F?d&e=+ <img/src=x><b>订单</b>";
  private static final String SHOP = "shop";

  final Stack stack =
      Stack.create(
          """
          admin:
            tokens:
              viewer: {token: read-token, scope: read}
              oncall: {token: operate-token, scope: operate}
              lin: {token: money-token, scope: money}
          health: {probe_interval: 100ms, window: 1s}
          routes:
            - {match: {path: /wechat}, action: pay, channels: [wechat]}
            - {match: {path: /alipay}, action: pay, channels: [alipay]}
            - {match: {path: /bank}, action: pay, channels: [bank]}
            - {match: {path: /refunds}, action: refund}
          payments:
            order_field: order
            amount_field: amount
            currency_field: currency
            identity_header: X-Shop
            status_url: "$BACKEND/status/{identity}/{key}"
            cancel_url: "$BACKEND/cancel/{identity}/{key}"
          refunds: {id_field: number}
          channels:
            wechat: {weight: 50}
            alipay: {weight: 50}
            bank: {weight: 50, probes: {http: {url: "$BACKEND/health"}}}
          """);
  final Browser browser;

  /** What the service says at these paths. Elsewhere it does not know. */
  private final Map<String, Reply> replies = new ConcurrentHashMap<>();

  SupportDesk() {
    serve("/health", Reply.status(200));
    stack.backend().answer(this::reply);
    stack.start();
    browser = new Browser();
  }

  private Reply reply(Received request) {
    return request.header("X-Answer") != null
        ? RefundDesk.asAsked(request)
        : replies.getOrDefault(request.target(), Reply.status(503));
  }

  void serve(String path, Reply reply) {
    replies.put(path, reply);
  }

  /** Pays 125.00 CNY at wechat, under the key {@code key-ORDER}. */
  void pay(String order, String status) {
    pay("wechat", order, "key-" + order, status);
  }

  void pay(String channel, String order, String key, String status) {
    assertThat(payAs(SHOP, channel, order, key, status).header("X-Payment-Status"))
        .isEqualTo(status);
  }

  Answer payAs(String shop, String channel, String order, String key, String status) {
    String body = Json.write(Map.of("order", order, "amount", 12500, "currency", "CNY"));
    return Http.post(
        stack.gateway("/" + channel),
        body,
        "Idempotency-Key",
        key,
        "X-Shop",
        shop,
        "X-Answer",
        status);
  }

  void refund(String order, String number, int amount, String status) {
    String body = Json.write(Map.of("order", order, "number", number, "amount", amount));
    Answer answer = Http.post(stack.gateway("/refunds"), body, "X-Shop", SHOP, "X-Answer", status);
    assertThat(answer.header("X-Payment-Status")).as(answer.text()).isEqualTo(status);
  }

  void reportPaid(String key, int amount) {
    reportPaid("wechat", key, amount);
  }

  /** The service reports that the channel took this amount, in the transaction {@code tx-KEY}. */
  void reportPaid(String channel, String key, int amount) {
    report(
        "payments",
        Map.of(
            "key",
            key,
            "identity",
            SHOP,
            "channel",
            channel,
            "status",
            "SUCCEEDED",
            "amount",
            amount,
            "reference",
            "tx-" + key));
  }

  void reportRefunded(String number) {
    report("refunds", Map.of("refund", number, "identity", SHOP, "status", "SUCCEEDED"));
  }

  private void report(String kind, Map<String, Object> news) {
    Answer answer = stack.api("POST", "/v1/" + kind + "/report", Json.write(news));
    assertThat(answer.status()).as(answer.text()).isEqualTo(200);
  }

  JsonNode refund(String number) {
    return new RefundDesk(stack).show(number);
  }

  /** Nothing can be written to the journal meanwhile. */
  void whileTheJournalIsLocked(Runnable steps) {
    try (Handle other = Jdbi.open(stack.config().database().url())) {
      eventually(() -> other.execute("BEGIN IMMEDIATE"));
      steps.run();
    }
  }

  void open(String address, String token) {
    browser.openSignedOut(stack.admin("/#/" + address));
    browser.signIn(token);
  }

  void openOrder(String order, String token) {
    open("order?identity=" + SHOP + "&order=" + URLEncoder.encode(order, UTF_8), token);
    browser.awaitText("#advice", "Tell the customer");
  }

  void useChineseOnAPhone() {
    browser.useLanguage("zh-CN");
    browser.useZone("Asia/Shanghai");
    browser.usePhone();
    browser.reload();
  }

  String text(String selector) {
    return browser.find(selector).getText();
  }

  @Override
  public void close() {
    try (stack) {
      browser.close();
    }
  }
}
