package dev.switchback.approval.learner;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Which channels are shown to approve less than which. It takes more to fall behind than to stay
 * there, so that shares do not flap at the edge.
 *
 * @param behind for each channel, those ahead of it
 */
record Ranking(Map<String, List<String>> behind) {
  static final Ranking LEVEL = new Ranking(Map.of());

  /** Waiting costs more for a wide gap, and chance makes narrow ones far more often. */
  private static final double WIDE_GAP = 0.12;

  private static final double DEVIATIONS_IF_WIDE = 3.3;
  private static final double DEVIATIONS_IF_NARROW = 3.9;
  private static final double DEVIATIONS_TO_STAY = 2;

  /** Enough payments make any gap certain, and a tiny one is not worth a route's traffic. */
  private static final double LEAST_GAP = 0.01;

  List<String> aheadOf(String channel) {
    return behind.getOrDefault(channel, List.of());
  }

  boolean isLevel() {
    return behind.values().stream().allMatch(List::isEmpty);
  }

  Ranking next(Map<String, Evidence> rates) {
    Map<String, List<String>> next = new HashMap<>();
    rates.forEach((channel, rate) -> next.put(channel, ahead(rate, aheadOf(channel), rates)));
    return new Ranking(next);
  }

  private static List<String> ahead(Evidence rate, List<String> before, Map<String, Evidence> all) {
    List<String> ahead = new ArrayList<>();
    all.forEach(
        (name, other) -> {
          if (before.contains(name) ? stays(rate, other) : falls(rate.forgiven(), other)) {
            ahead.add(name);
          }
        });
    return ahead.stream().sorted().toList();
  }

  private static boolean stays(Evidence rate, Evidence other) {
    return other.gapTo(rate) >= LEAST_GAP / 2 && other.leadOver(rate) >= DEVIATIONS_TO_STAY;
  }

  private static boolean falls(Evidence rate, Evidence other) {
    double gap = other.gapTo(rate);
    return gap >= LEAST_GAP
        && other.leadOver(rate) >= (gap >= WIDE_GAP ? DEVIATIONS_IF_WIDE : DEVIATIONS_IF_NARROW);
  }
}
