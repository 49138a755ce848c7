package dev.switchback.provider.wechat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.switchback.provider.Order;
import dev.switchback.provider.OrderState;
import java.util.Optional;

/** Reads the transaction document that both queries and callbacks carry. */
final class Transactions {
  private Transactions() {}

  /** Nothing when the state is not one we know, or a payment has no amount. */
  static Optional<Order> read(JsonNode transaction) {
    OrderState state =
        switch (transaction.path("trade_state").asText("")) {
          case "NOTPAY", "USERPAYING", "ACCEPT" -> OrderState.PENDING;
          case "SUCCESS", "REFUND" -> OrderState.SUCCEEDED;
          case "PAYERROR" -> OrderState.FAILED;
          case "CLOSED", "REVOKED" -> OrderState.CANCELLED;
          default -> null;
        };
    String number = transaction.path("out_trade_no").asText("");
    JsonNode total = transaction.path("amount").path("total");
    boolean hasAmount = total.isIntegralNumber() && total.canConvertToLong() && total.asLong() > 0;
    if (state == null || number.isEmpty() || (state == OrderState.SUCCEEDED && !hasAmount)) {
      return Optional.empty();
    }
    return Optional.of(
        new Order(
            number,
            state,
            hasAmount ? total.asLong() : null,
            hasAmount ? transaction.path("amount").path("currency").asText("CNY") : null,
            transaction.path("transaction_id").textValue()));
  }
}
