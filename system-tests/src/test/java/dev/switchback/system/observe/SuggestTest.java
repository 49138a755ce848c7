package dev.switchback.system.observe;

import static dev.switchback.system.observe.Newcomer.enforce;
import static dev.switchback.system.observe.Newcomer.suggestion;
import static dev.switchback.system.observe.Newcomer.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.switchback.json.Json;
import dev.switchback.system.harness.Answer;
import dev.switchback.system.harness.Http;
import dev.switchback.system.harness.Reply;
import dev.switchback.system.harness.Stack;
import java.util.List;
import java.util.UUID;
import java.util.function.Supplier;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** From the untouched starter to a guard, in one round, in front of services of several styles. */
class SuggestTest {
  private static final String JSON = "application/json";

  @AutoClose private final Stack stack = Newcomer.starter().start();
  private long clockMs = 1_700_000_000_000L;

  private Answer post(String path, String type, String body) {
    return Http.post(stack.gateway(path), body, "Content-Type", type);
  }

  private static String random() {
    return UUID.randomUUID().toString().replace("-", "");
  }

  private void assertSentOnceAndReplayed(Supplier<Answer> pay) {
    stack.backend().clear();
    Answer first = pay.get();
    Answer again = pay.get();
    assertThat(again.header("Idempotent-Replayed")).as("%s", again).isEqualTo("true");
    assertThat(again.text()).isEqualTo(first.text());
    assertThat(stack.backend().received()).hasSize(1);
  }

  private void assertSentOnceAndLocked(Supplier<Answer> pay) {
    stack.backend().clear();
    assertThat(pay.get().header("X-Payment-Status")).isEqualTo("UNKNOWN");
    assertThat(pay.get().status()).isEqualTo(409);
    assertThat(stack.backend().received()).hasSize(1);
  }

  private Answer jeepay(String path, String order, String more) {
    return post(
        path,
        JSON,
        """
        {"mchNo": "M1623984572", "appId": "60cc09bce4b0f1c0b83761c9", "mchOrderNo": "%s", %s
         "reqTime": "%d", "version": "1.0", "signType": "MD5", "sign": "%s"}
        """
            .formatted(order, more, clockMs++, random()));
  }

  private Answer jeepayOrder(String order) {
    return jeepay(
        "/api/pay/unifiedOrder",
        order,
        "\"wayCode\": \"WX_NATIVE\", \"amount\": 100, \"currency\": \"cny\", \"subject\": \"Tea\",");
  }

  @Test
  void signedJsonWithQueriesRefundsAndCallbacksBesideIt() {
    stack
        .backend()
        .answer(
            request -> {
              String order = Json.tree(request.text()).path("mchOrderNo").asText();
              return Reply.json(
                  200,
                  order.startsWith("BAD")
                      ? "{\"code\": 9999, \"msg\": \"系统异常\"}"
                      : """
                        {"code": 0, "msg": "SUCCESS", "sign": "%s", "data":
                          {"payOrderId": "P%s", "mchOrderNo": "%s", "orderState": 1, "payData": "weixin://x"}}
                        """
                          .formatted(random(), random(), order));
            });
    for (int i = 1000; i < 1004; i++) {
      jeepayOrder("GOOD" + i);
      jeepayOrder("BAD" + i);
      jeepayOrder("BAD" + i);
      jeepay("/api/pay/query", "GOOD" + i, "");
      jeepay("/api/pay/close", "GOOD" + i, "");
      jeepay(
          "/api/refund/refundOrder",
          "GOOD" + i,
          "\"mchRefundNo\": \"R%d\", \"refundAmount\": 100,".formatted(i));
      jeepay("/api/pay/notify/wxpay", "GOOD" + i, "\"amount\": 100,");
    }

    String text = suggestion(stack, 28);

    assertThat(yaml(text))
        .isEqualTo(
            yaml(
                """
                payments:
                  order_field: mchOrderNo
                  amount_field: amount
                  currency_field: currency
                  fingerprint_ignore: [reqTime, sign]
                  reference_field: data.payOrderId
                refunds: {id_field: mchRefundNo, amount_field: refundAmount}
                routes:
                  - {match: {method: POST, path: /payments}, action: pay}
                  - {match: {method: POST, path: /refunds}, action: refund}
                  - {match: {method: POST, path: /api/refund/refundOrder}, action: refund}
                  - {match: {method: POST, path: /api/pay/unifiedOrder}, action: pay}
                  - {match: {path: /}, action: pass}
                outcomes:
                  - {match: {status: 2xx, fields: {code: 9999}}, payment: UNKNOWN, health: failure}
                  - {match: {status: 2xx, fields: {code: 0}}, payment: PENDING, health: success}
                  - {match: {status: 2xx}, payment: UNKNOWN, health: failure}
                """));
    enforce(stack, text);
    assertSentOnceAndReplayed(() -> jeepayOrder("GOOD2000"));
    assertSentOnceAndLocked(() -> jeepayOrder("BAD2000"));
    String tooMuch = "\"mchRefundNo\": \"R2000\", \"refundAmount\": 101,";
    assertThat(jeepay("/api/refund/refundOrder", "GOOD2000", tooMuch).status()).isEqualTo(422);
    assertThat(jeepay("/api/pay/query", "GOOD2000", "").status()).isEqualTo(200);
    assertThat(yaml(suggestion(stack, 28))).as("a second round").isEqualTo(yaml(text));
  }

  private Answer yudaoOrder(int id) {
    return post(
        "/app-api/pay/order/submit",
        JSON,
        "{\"id\": %d, \"channelCode\": \"wx_pub\", \"channelExtras\": {\"openid\": \"o6bm1234\"}}"
            .formatted(id));
  }

  @Test
  void anOrderNamedIdAndLongCodes() {
    stack
        .backend()
        .answer(
            request ->
                Reply.json(
                    200,
                    switch (Json.tree(request.text()).path("id").asInt() % 4) {
                      case 0 -> "{\"code\": 500, \"data\": null, \"msg\": \"系统异常\"}";
                      case 1 -> "{\"code\": 1007002003, \"data\": null, \"msg\": \"订单已过期\"}";
                      default ->
                          "{\"code\": 0, \"data\": {\"status\": 0, \"displayMode\": \"url\"}, \"msg\": \"\"}";
                    }));
    for (int id = 100; id < 108; id++) {
      yudaoOrder(id);
    }

    String text = suggestion(stack, 8);

    assertThat(yaml(text).get("payments")).isEqualTo(yaml("order_field: id"));
    assertThat(yaml(text).get("outcomes"))
        .containsExactlyInAnyOrderElementsOf(
            yaml(
                """
                - {match: {status: 2xx, fields: {code: 500}}, payment: UNKNOWN, health: failure}
                - {match: {status: 2xx, fields: {code: "1007002003"}}, payment: UNKNOWN, health: ignore}
                - {match: {status: 2xx, fields: {code: 0}}, payment: PENDING, health: success}
                - {match: {status: 2xx}, payment: UNKNOWN, health: failure}
                """));
    enforce(stack, text);
    assertSentOnceAndReplayed(() -> yudaoOrder(202));
    assertSentOnceAndLocked(() -> yudaoOrder(200));
  }

  private Answer wechatOrder(String order) {
    return post(
        "/pay/unifiedorder",
        "text/xml",
        """
        <xml><mch_id>10000100</mch_id><nonce_str>%s</nonce_str><out_trade_no>%s</out_trade_no>
        <total_fee>888</total_fee><trade_type>NATIVE</trade_type><sign>%s</sign></xml>
        """
            .formatted(random(), order, random()));
  }

  @Test
  void xmlWithAnInnerErrorCode() {
    stack
        .backend()
        .answer(
            request -> {
              String error = request.text().replaceAll("(?s).*<out_trade_no>([A-Z]*).*", "$1");
              return Reply.status(200)
                  .header("Content-Type", "text/plain")
                  .body(
                      "<xml><return_code><![CDATA[SUCCESS]]></return_code><return_msg>OK</return_msg>"
                          + (error.isEmpty()
                              ? "<result_code>SUCCESS</result_code><prepay_id>wx2014</prepay_id>"
                              : "<result_code>FAIL</result_code><err_code>%s</err_code>"
                                  .formatted(error))
                          + "</xml>");
            });
    for (String order : "100001 100002 SYSTEMERROR1 SYSTEMERROR2 NOTENOUGH1".split(" ", -1)) {
      wechatOrder(order);
    }

    String text = suggestion(stack, 5);

    assertThat(yaml(text).get("payments"))
        .isEqualTo(
            yaml(
                "{order_field: out_trade_no, amount_field: total_fee, fingerprint_ignore: [nonce_str, sign]}"));
    assertThat(yaml(text).get("outcomes"))
        .isEqualTo(
            yaml(
                """
                - {match: {status: 2xx, fields: {err_code: SYSTEMERROR}}, payment: UNKNOWN, health: failure}
                - {match: {status: 2xx, fields: {err_code: NOTENOUGH}}, payment: UNKNOWN, health: ignore}
                - {match: {status: 2xx, fields: {result_code: FAIL}}, payment: UNKNOWN, health: failure}
                - {match: {status: 2xx, fields: {result_code: SUCCESS, return_code: SUCCESS}}, payment: PENDING, health: success}
                - {match: {status: 2xx}, payment: UNKNOWN, health: failure}
                """));
    enforce(stack, text);
    assertSentOnceAndReplayed(() -> wechatOrder("200001"));
    assertSentOnceAndLocked(() -> wechatOrder("NEVERSEEN1"));
  }

  private Answer wechat(String path, String order, String more) {
    return post(
        path,
        "text/xml",
        "<xml><out_trade_no>%s</out_trade_no><total_fee>1000</total_fee>%s<sign>%s</sign></xml>"
            .formatted(order, more, random()));
  }

  private Answer wechatRefund(String path, String order, String number, int fee) {
    return wechat(
        path,
        order,
        "<out_refund_no>%s</out_refund_no><refund_fee>%d</refund_fee>".formatted(number, fee));
  }

  @Test
  void partialRefundsUnderThePayRouteBesideTheirQueriesAndNotices() {
    stack
        .backend()
        .answer(
            request ->
                Reply.json(200, "{\"code\": 0, \"refundOrderId\": \"%s\"}".formatted(random())));
    List<String> paths =
        List.of("/payments/refund", "/payments/refund/query", "/payments/refund/notify");
    for (int order = 0; order < 3; order++) {
      wechat("/payments", "A" + order, "");
      for (String path : paths) {
        wechatRefund(path, "A" + order, "R" + order, 300);
      }
    }

    String text = suggestion(stack, 12);

    assertThat(yaml(text).get("refunds"))
        .isEqualTo(
            yaml(
                "{id_field: out_refund_no, amount_field: refund_fee, reference_field: refundOrderId}"));
    enforce(stack, text);
    wechat("/payments", "B", "");
    assertSentOnceAndReplayed(() -> wechatRefund(paths.get(0), "B", "B1", 300));
    assertThat(wechatRefund(paths.get(0), "B", "B2", 300).status()).isEqualTo(200);
    assertThat(wechatRefund(paths.get(0), "B", "B3", 900).status()).isEqualTo(422);
    assertThat(wechatRefund(paths.get(1), "B", "B1", 300).status()).isEqualTo(200);
    assertThat(wechatRefund(paths.get(2), "B", "B1", 300).status()).isEqualTo(200);
  }

  private Answer stripeCharge(String path, int order) {
    return post(
        path,
        "application/x-www-form-urlencoded",
        "amount=2000&currency=usd&customer=cus_1001&source=tok_visa&metadata[order_id]=" + order);
  }

  @Test
  void aFormWithTheOrderInItsMetadata() {
    stack
        .backend()
        .answer(
            request ->
                Reply.json(
                    200, "{\"id\": \"ch_%s\", \"status\": \"succeeded\"}".formatted(random())));
    for (int order = 6735; order < 6740; order++) {
      stripeCharge("/v1/charges", order);
      stripeCharge("/v1/charges/search", order);
    }

    String text = suggestion(stack, 10);

    JsonNode suggested = yaml(text);
    assertThat(suggested.get("payments"))
        .isEqualTo(yaml("{order_field: metadata.order_id, reference_field: id}"));
    assertThat(suggested.get("outcomes")).isEmpty();
    enforce(stack, text);
    assertSentOnceAndReplayed(() -> stripeCharge("/v1/charges", 7000));
    assertThat(stripeCharge("/v1/charges/search", 7000).status()).isEqualTo(200);
  }
}
