package dev.switchback.config;

import java.math.BigDecimal;
import java.math.BigInteger;
import org.jspecify.annotations.Nullable;

/** An amount as people write it. It is stored and sent in minor units. */
public final class Money {
  private Money() {}

  public static BigDecimal major(long minorUnits, @Nullable String currency) {
    return major(BigInteger.valueOf(minorUnits), currency);
  }

  /** With two decimals where the currency is not known, as the gateway reads it. */
  public static BigDecimal major(BigInteger minorUnits, @Nullable String currency) {
    return new BigDecimal(
        minorUnits, currency == null ? Currencies.USUAL_EXPONENT : Currencies.exponent(currency));
  }

  public static String text(long minorUnits, @Nullable String currency) {
    return text(BigInteger.valueOf(minorUnits), currency);
  }

  /** Such as {@code 125.00 CNY}. */
  public static String text(BigInteger minorUnits, @Nullable String currency) {
    return major(minorUnits, currency).toPlainString() + (currency == null ? "" : " " + currency);
  }
}
