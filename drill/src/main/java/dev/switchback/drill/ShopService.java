package dev.switchback.drill;

import dev.switchback.drill.AsyncHttp.Reply;
import dev.switchback.drill.AsyncHttp.Request;
import dev.switchback.sandbox.Sandbox;
import io.javalin.config.RoutesConfig;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The sandbox's shop. It gives every attempt of an order the same number, and is asked by that. */
record ShopService(Sandbox sandbox) implements Service {
  private static final String ROUTES = "\nroutes:\n";
  private static final String WALLET_ROUTES =
      """
        - {match: {path: /payments, fields: {via: wechat}}, action: pay, channels: [wechat]}
        - {match: {path: /payments, fields: {via: alipay}}, action: pay, channels: [alipay]}
      """;

  @Override
  public String configuration() {
    return sandbox.switchbackConfig().replace(ROUTES, ROUTES + WALLET_ROUTES);
  }

  @Override
  public Map<String, Consumer<RoutesConfig>> backends() {
    return Map.of("/gateway", sandbox.shop()::mount);
  }

  @Override
  public boolean knowsSwitchback() {
    return true;
  }

  @Override
  public Request pay(Sale sale, @Nullable String key, Way way, Payer payer) {
    Map<String, Object> body = fields(sale, sale.amount());
    body.put("via", way.name().toLowerCase(Locale.ROOT));
    body.put("payer", payer.name().toLowerCase(Locale.ROOT));
    Request request = Request.json("/payments", body);
    return key == null ? request : request.with("Idempotency-Key", key);
  }

  @Override
  public Request refund(Sale sale, Merchant.Wish wish) {
    Map<String, Object> body = fields(sale, wish.amount());
    body.put("out_refund_no", wish.number());
    return Request.json("/refunds", body).with("Idempotency-Key", wish.key());
  }

  private static Map<String, Object> fields(Sale sale, long amount) {
    return new TreeMap<>(
        Map.of("out_trade_no", sale.order(), "amount", amount, "notify", sale.notifies()));
  }

  @Override
  public Answer read(Reply reply) {
    return Answer.of(reply);
  }
}
