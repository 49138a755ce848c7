package dev.switchback.provider.alipay;

import dev.switchback.config.Currencies;
import dev.switchback.provider.Order;
import dev.switchback.provider.OrderState;
import java.math.BigDecimal;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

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
    // total_amount is in trans_currency, which a trade in yuan leaves out.
    String priced = field.apply("trans_currency");
    String currency = priced.isEmpty() ? "CNY" : priced;
    Long amount = minorUnits(field.apply("total_amount"), currency);
    if (state == null || number.isEmpty() || (state == OrderState.SUCCEEDED && amount == null)) {
      return Optional.empty();
    }
    String tradeNo = field.apply("trade_no");
    return Optional.of(
        new Order(number, state, amount, currency, tradeNo.isEmpty() ? null : tradeNo));
  }

  private static @Nullable Long minorUnits(String major, String currency) {
    if (!major.matches("\\d{1,14}(\\.\\d{1,4})?")) {
      return null;
    }
    BigDecimal minor =
        new BigDecimal(major).movePointRight(Currencies.exponent(currency)).stripTrailingZeros();
    return minor.scale() > 0 ? null : minor.longValueExact();
  }

  /** A full refund also closes a trade. That order was paid, and must not be freed. */
  private static boolean wasPaid(UnaryOperator<String> field) {
    return Stream.of("send_pay_date", "gmt_payment", "gmt_refund")
            .anyMatch(name -> !field.apply(name).isEmpty())
        || field.apply("refund_fee").matches(".*[1-9].*");
  }
}
