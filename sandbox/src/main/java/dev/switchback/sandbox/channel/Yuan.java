package dev.switchback.sandbox.channel;

import java.math.BigDecimal;

/** Converts between fen and yuan written with two decimals. */
public final class Yuan {
  private Yuan() {}

  public static String of(long fen) {
    return BigDecimal.valueOf(fen, 2).toPlainString();
  }

  public static long toFen(String yuan) {
    Refused.unless(yuan.matches("\\d{1,9}(\\.\\d{1,2})?"), "an amount is yuan with two decimals");
    return new BigDecimal(yuan).movePointRight(2).longValueExact();
  }
}
