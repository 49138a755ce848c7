package dev.switchback.drill;

import com.fasterxml.jackson.databind.JsonNode;
import dev.switchback.drill.AsyncHttp.Reply;
import dev.switchback.drill.AsyncHttp.Request;
import dev.switchback.sandbox.cashier.Encoding;
import io.javalin.config.RoutesConfig;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The payment service behind the gateways, and how its clients speak to it. */
interface Service {
  enum Way {
    CARD,
    WECHAT,
    ALIPAY
  }

  /** What the customer does at the provider. */
  enum Payer {
    PAYS,
    DECLINED,
    WAITS
  }

  /** What a customer's requests have in common. {@code notifies} asks for callbacks. */
  record Sale(String order, int amount, boolean notifies, Encoding encoding) {}

  /**
   * What a client makes of a reply.
   *
   * @param refusal the gateway's code for its own error; empty if the reply is a result
   * @param state of the attempt that the reply tells of; empty if it does not say
   * @param number by which the channel knows a payment
   */
  record Answer(String refusal, String state, String channel, String number) {
    /** For the gateway's own documents, and the shop's, which are alike. */
    static Answer of(Reply reply) {
      JsonNode body = reply.body();
      if (reply.status() != 200 && reply.status() != 402) {
        String state = body.path("refund_status").asText(body.path("order_status").asText());
        return new Answer(body.path("code").asText("no_result"), state, "", "");
      }
      return new Answer(
          "",
          body.path("status").asText(),
          body.path("channel").asText(),
          body.path("out_trade_no").asText(body.path("order").asText()));
    }

    boolean isResult(String states) {
      return refusal.isEmpty() && state.matches(states);
    }
  }

  /** The configuration in front of it, with paths that start at the sandbox's folder. */
  String configuration();

  /** What one instance serves, by the section of the configuration whose backend that is. */
  Map<String, Consumer<RoutesConfig>> backends();

  /** Whether it, and its clients, were written with keys, cancels and reports in mind. */
  boolean knowsSwitchback();

  Request pay(Sale sale, @Nullable String key, Way way, Payer payer);

  Request refund(Sale sale, Merchant.Wish wish);

  Answer read(Reply reply);
}
