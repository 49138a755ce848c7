package dev.switchback.bench;

import java.math.BigDecimal;
import java.util.function.DoublePredicate;

/** What a figure should reach. */
public record Target(String text, DoublePredicate test) {
  public record Verdict(String target, boolean met) {
    @Override
    public String toString() {
      return met ? "met" : "**missed**";
    }
  }

  public static Target atMost(double limit, String unit) {
    return new Target("at most " + amount(limit, unit), value -> value <= limit);
  }

  public static Target atLeast(double limit, String unit) {
    return new Target("at least " + amount(limit, unit), value -> value >= limit);
  }

  private static String amount(double limit, String unit) {
    return (BigDecimal.valueOf(limit).stripTrailingZeros().toPlainString() + " " + unit).strip();
  }

  public Verdict judge(double value) {
    return new Verdict(text, test.test(value));
  }
}
