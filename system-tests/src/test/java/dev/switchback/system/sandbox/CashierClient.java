package dev.switchback.system.sandbox;

import dev.switchback.sandbox.cashier.Cashier;
import dev.switchback.sandbox.cashier.Encoding;
import dev.switchback.system.harness.Answer;
import dev.switchback.system.harness.Http;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;

/** A client of the cashier. It sends no key, and signs each request anew. */
public record CashierClient(String url, Encoding format) {
  public static final String WECHAT = "WX_NATIVE";
  public static final String ALIPAY = "ALI_QR";
  public static final String CARD = "CARD";

  // Never the same twice, so that no two requests have the same signature.
  private static final AtomicLong CLOCK = new AtomicLong(System.currentTimeMillis());

  public CashierClient(String url) {
    this(url, Encoding.JSON);
  }

  public Answer pay(String order, String way) {
    return way.equals(CARD) ? payByCard(order, "visa") : create(order, Map.of("wayCode", way));
  }

  public Answer payByCard(String order, String token) {
    return create(order, Map.of("wayCode", CARD, "cardToken", token));
  }

  public Answer refund(String order, String number, long fen) {
    Map<String, String> fields =
        Map.of("mchOrderNo", order, "mchRefundNo", number, "refundAmount", Long.toString(fen));
    return post("/api/refund/refundOrder", new TreeMap<>(fields));
  }

  public Answer query(String order) {
    return post("/api/pay/query", new TreeMap<>(Map.of("mchOrderNo", order)));
  }

  /** The given fields replace the usual ones. */
  public Answer create(String order, Map<String, String> given) {
    SortedMap<String, String> fields =
        new TreeMap<>(Map.of("mchOrderNo", order, "amount", "1250", "subject", "誠品的茶"));
    fields.putAll(given);
    return post("/api/pay/unifiedOrder", fields);
  }

  public static int code(Answer answer) {
    return answer.json().required("code").asInt(-1);
  }

  public static String data(Answer answer, String name) {
    return answer.json().path("data").path(name).asText();
  }

  private Answer post(String path, SortedMap<String, String> fields) {
    fields.put("reqTime", Long.toString(CLOCK.incrementAndGet()));
    fields.putIfAbsent("sign", Cashier.signature(fields));
    Encoding.Body body = format.of(fields);
    return Http.send("POST", url + path, body.bytes(), "Content-Type", body.type());
  }
}
