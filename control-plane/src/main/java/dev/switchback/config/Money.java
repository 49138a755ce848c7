package dev.switchback.config;

import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

/** An amount as people write it. It is stored and sent in minor units. */
public final class Money {
  private Money() {}

  /** With two decimals where the currency is not known, as the gateway reads it. */
  public static BigDecimal major(long minorUnits, @Nullable String currency) {
    return BigDecimal.valueOf(
        minorUnits, currency == null ? Currencies.USUAL_EXPONENT : Currencies.exponent(currency));
  }

  /** Such as {@code 125.00 CNY}. */
  public static String text(long minorUnits, @Nullable String currency) {
    return major(minorUnits, currency).toPlainString() + (currency == null ? "" : " " + currency);
  }
}
