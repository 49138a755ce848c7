package dev.switchback.drill;

import com.fasterxml.jackson.databind.JsonNode;
import dev.switchback.drill.AsyncHttp.Reply;
import dev.switchback.drill.AsyncHttp.Request;
import dev.switchback.sandbox.Sandbox;
import dev.switchback.sandbox.cashier.Cashier;
import dev.switchback.sandbox.cashier.CashierSite;
import io.javalin.config.RoutesConfig;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The sandbox's cashier, behind the configuration that the manual gives for it. */
record CashierService(Sandbox sandbox) implements Service {
  /** The code of that configuration's {@code own_answer}. */
  private static final int REFUSAL = 9999;

  @Override
  public String configuration() {
    return sandbox.cashierConfig();
  }

  @Override
  public Map<String, Consumer<RoutesConfig>> backends() {
    CashierSite site = sandbox.cashier();
    return Map.of(
        "/gateway", site.routes(List.of(sandbox.bank(), site.aggregator())),
        "/channels/bank", site.routes(List.of(sandbox.bank())),
        "/channels/aggregator", site.routes(List.of(site.aggregator())));
  }

  @Override
  public boolean knowsSwitchback() {
    return false;
  }

  @Override
  public Request pay(Sale sale, @Nullable String key, Way way, Payer payer) {
    String wayCode =
        switch (way) {
          case CARD -> "CARD";
          case WECHAT -> "WX_NATIVE";
          case ALIPAY -> "ALI_QR";
        };
    String card = payer == Payer.DECLINED ? "declined" : "visa";
    return signed(
        "/api/pay/unifiedOrder",
        sale,
        Map.of("amount", "" + sale.amount(), "wayCode", wayCode, "cardToken", card));
  }

  @Override
  public Request refund(Sale sale, Merchant.Wish wish) {
    return signed(
        "/api/refund/refundOrder",
        sale,
        Map.of("mchRefundNo", wish.number(), "refundAmount", "" + wish.amount()));
  }

  private static Request signed(String path, Sale sale, Map<String, String> given) {
    SortedMap<String, String> fields = new TreeMap<>(given);
    fields.put("mchOrderNo", sale.order());
    fields.put("subject", "誠品的茶");
    fields.put("reqTime", Long.toString(System.currentTimeMillis()));
    fields.put("sign", Cashier.signature(fields));
    return new Request(path, Map.of(), sale.encoding().of(fields));
  }

  @Override
  public Answer read(Reply reply) {
    // A replay of what has changed since is the gateway's status document.
    if (!reply.body().path("code").isInt()) {
      return Answer.of(reply);
    }
    JsonNode data = reply.body().path("data");
    return switch (reply.body().path("code").asInt()) {
      case Cashier.OK ->
          result(
              data.path("orderState").asInt(data.path("state").asInt()) == 2
                  ? "SUCCEEDED"
                  : "PENDING",
              data);
      case Cashier.DECLINED -> result("FAILED", data);
      case REFUSAL -> new Answer(data.path("reason").asText(), data.path("state").asText(), "", "");
      default -> new Answer("no_result", "", "", "");
    };
  }

  private static Answer result(String state, JsonNode data) {
    return new Answer("", state, data.path("ifCode").asText(), data.path("payOrderId").asText());
  }
}
