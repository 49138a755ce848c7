package dev.switchback.bench;

import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;

/** Card schemes, and how often each channel approves them in each half of a run. */
record Market(String name, List<Scheme> schemes) {
  static final List<String> CHANNELS = List.of("a", "b", "c");

  /** The rates are in the order of {@link #CHANNELS}. */
  record Scheme(String name, double traffic, double[] before, double[] after) {
    double[] rates(boolean isLate) {
      return isLate ? after : before;
    }
  }

  static final Market TWO_CHANNELS =
      new Market(
          "2 channels, gaps of 20 points",
          List.of(
              new Scheme("visa", 0.6, rates(0.90, 0.70), rates(0.30, 0.70)),
              new Scheme("mastercard", 0.4, rates(0.65, 0.85), rates(0.30, 0.85))));

  static final Market THREE_CHANNELS =
      new Market(
          "3 channels, gaps of 15 to 40 points",
          List.of(
              new Scheme("visa", 0.55, rates(0.92, 0.77, 0.65), rates(0.30, 0.77, 0.62)),
              new Scheme("mastercard", 0.35, rates(0.90, 0.60, 0.75), rates(0.30, 0.60, 0.75)),
              new Scheme("amex", 0.10, rates(0.50, 0.60, 0.90), rates(0.30, 0.60, 0.90))));

  static final Market SMALL_GAPS =
      new Market(
          "2 channels, gaps of 5 points",
          List.of(
              new Scheme("visa", 0.6, rates(0.92, 0.87), rates(0.75, 0.87)),
              new Scheme("mastercard", 0.4, rates(0.85, 0.90), rates(0.75, 0.90))));

  static final Market EQUAL =
      new Market(
          "3 equal channels",
          List.of(
              new Scheme("visa", 0.6, rates(0.85, 0.85, 0.85), rates(0.85, 0.85, 0.85)),
              new Scheme("mastercard", 0.4, rates(0.70, 0.70, 0.70), rates(0.70, 0.70, 0.70))));

  private static double[] rates(double... byChannel) {
    return byChannel;
  }

  List<String> channels() {
    return CHANNELS.subList(0, schemes.get(0).before().length);
  }

  Scheme draw(Random random) {
    double left = random.nextDouble();
    for (Scheme scheme : schemes) {
      left -= scheme.traffic();
      if (left < 0) {
        return scheme;
      }
    }
    return schemes.get(0);
  }

  /** The approvals that each way of choosing can expect, which leaves the issuers' luck out. */
  static final class Score {
    private double chosen;
    private double fixed;
    private double oracle;
    private int payments;

    void add(double[] rates, int channel) {
      chosen += rates[channel];
      fixed += Arrays.stream(rates).average().orElseThrow();
      oracle += Arrays.stream(rates).max().orElseThrow();
      payments++;
    }

    /** In percent: with fixed weights, as chosen, and for the oracle. */
    double[] rates() {
      double[] sums = {fixed, chosen, oracle};
      return IntStream.range(0, 3).mapToDouble(index -> 100 * sums[index] / payments).toArray();
    }

    double gained() {
      return chosen - fixed;
    }

    double percentOfOracle() {
      return 100 * gained() / (oracle - fixed);
    }
  }
}
