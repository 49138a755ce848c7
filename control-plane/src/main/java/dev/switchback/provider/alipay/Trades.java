package dev.switchback.provider.alipay;

import dev.switchback.provider.Order;
import dev.switchback.provider.OrderState;
import java.math.BigDecimal;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Reads the fields of a trade, which both queries and callbacks carry. Absent ones are empty. */
final class Trades {
  private Trades() {}

  /** Nothing when the state is not one we know, or a payment has no amount. */
  static Optional<Order> read(UnaryOperator<String> field) {
    OrderState state =
        switch (field.apply("trade_status")) {
          case "WAIT_BUYER_PAY" -> OrderState.PENDING;
          case "TRADE_SUCCESS", "TRADE_FINISHED" -> OrderState.SUCCEEDED;
          case "TRADE_CLOSED" -> wasPaid(field) ? OrderState.SUCCEEDED : OrderState.CANCELLED;
          default -> null;
        };
    String number = field.apply("out_trade_no");
    String yuan = field.apply("total_amount");
    boolean hasAmount = yuan.matches("\\d{1,15}(\\.\\d{1,2})?");
    if (state == null || number.isEmpty() || (state == OrderState.SUCCEEDED && !hasAmount)) {
      return Optional.empty();
    }
    String tradeNo = field.apply("trade_no");
    String currency = field.apply("trans_currency");
    return Optional.of(
        new Order(
            number,
            state,
            hasAmount ? new BigDecimal(yuan).movePointRight(2).longValueExact() : null,
            currency.isEmpty() ? "CNY" : currency,
            tradeNo.isEmpty() ? null : tradeNo));
  }

  /** A full refund also closes a trade. That order was paid, and must not be freed. */
  private static boolean wasPaid(UnaryOperator<String> field) {
    return Stream.of("send_pay_date", "gmt_payment", "gmt_refund")
            .anyMatch(name -> !field.apply(name).isEmpty())
        || field.apply("refund_fee").matches(".*[1-9].*");
  }
}
