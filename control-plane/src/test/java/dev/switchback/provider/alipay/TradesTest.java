package dev.switchback.provider.alipay;

import static org.assertj.core.api.Assertions.assertThat;

import dev.switchback.provider.Order;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TradesTest {
  @ParameterizedTest
  @CsvSource({"88.88,'',8888", "88.8,USD,8880", "1000,JPY,1000", "1000.00,KRW,1000"})
  void anAmountIsInTheTradesCurrency(String total, String currency, long minor) {
    assertThat(paid(total, currency).map(Order::amount)).contains(minor);
  }

  @ParameterizedTest
  @CsvSource({"10.50,JPY", "1.234,''", "1e3,JPY", "'',JPY"})
  void aPaymentOfNoWholeMinorUnitsIsNotUnderstood(String total, String currency) {
    assertThat(paid(total, currency)).isEmpty();
  }

  private static Optional<Order> paid(String total, String currency) {
    Map<String, String> fields =
        Map.of(
            "trade_status",
            "TRADE_SUCCESS",
            "out_trade_no",
            "A1",
            "total_amount",
            total,
            "trans_currency",
            currency);
    return Trades.read(name -> fields.getOrDefault(name, ""));
  }
}
