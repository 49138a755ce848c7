package dev.switchback.bench;

import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;

/** Card schemes, and how often each channel approves them in each half of a run. */
record Market(String name, List<Scheme> schemes) {
  static final List<String> CHANNELS = List.of("a", "b", "c");

  /** The rates are in the order of {@link #CHANNELS}. */
  record Scheme(String name, double traffic, List<Double> before, List<Double> after) {
    List<Double> rates(boolean isLate) {
      return isLate ? after : before;
    }
  }

  static final Market TWO_CHANNELS =
      new Market(
          "2 channels, gaps of 20 points",
          List.of(
              new Scheme("visa", 0.6, List.of(0.90, 0.70), List.of(0.30, 0.70)),
              new Scheme("mastercard", 0.4, List.of(0.65, 0.85), List.of(0.30, 0.85))));

  static final Market THREE_CHANNELS =
      new Market(
          "3 channels, gaps of 15 to 40 points",
          List.of(
              new Scheme("visa", 0.55, List.of(0.92, 0.77, 0.65), List.of(0.30, 0.77, 0.62)),
              new Scheme("mastercard", 0.35, List.of(0.90, 0.60, 0.75), List.of(0.30, 0.60, 0.75)),
              new Scheme("amex", 0.10, List.of(0.50, 0.60, 0.90), List.of(0.30, 0.60, 0.90))));

  static final Market SMALL_GAPS =
      new Market(
          "2 channels, gaps of 5 points",
          List.of(
              new Scheme("visa", 0.6, List.of(0.92, 0.87), List.of(0.75, 0.87)),
              new Scheme("mastercard", 0.4, List.of(0.85, 0.90), List.of(0.75, 0.90))));

  static final Market EQUAL =
      new Market(
          "3 equal channels",
          List.of(
              new Scheme("visa", 0.6, List.of(0.85, 0.85, 0.85), List.of(0.85, 0.85, 0.85)),
              new Scheme("mastercard", 0.4, List.of(0.70, 0.70, 0.70), List.of(0.70, 0.70, 0.70))));

  List<String> channels() {
    return CHANNELS.subList(0, schemes.get(0).before().size());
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

    void add(List<Double> rates, int channel) {
      chosen += rates.get(channel);
      fixed += rates.stream().mapToDouble(rate -> rate).average().orElseThrow();
      oracle += Collections.max(rates);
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
