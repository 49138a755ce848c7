package dev.switchback.approval.learner;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Which segments are common enough to be learned apart. Clients choose the values, so there may be
 * no end to them.
 */
final class Mix {
  static final int MOST_SEGMENTS = 32;

  /** Stands for the payments with no segment or a rare one. No real value is empty. */
  static final String REST = "";

  /** The counts are halved after so many attempts, which also bounds their number. */
  private static final int HALF_LIFE = 1000;

  private static final double COMMON = 30;
  private static final double RARE = 8;

  private final Map<String, Double> counts = new HashMap<>();
  private final Set<String> common = new HashSet<>();
  private double all;
  private long sinceHalving;

  /** Returns the value if it is common, and otherwise {@link #REST}. */
  String count(@Nullable String value, long attempts) {
    if (sinceHalving >= HALF_LIFE) {
      halve();
    }
    sinceHalving += attempts;
    all += attempts;
    if (value == null) {
      return REST;
    }
    if (counts.merge(value, (double) attempts, Double::sum) >= COMMON
        && common.size() < MOST_SEGMENTS) {
      common.add(value);
    }
    return common.contains(value) ? value : REST;
  }

  private void halve() {
    sinceHalving = 0;
    all /= 2;
    counts.replaceAll((value, count) -> count / 2);
    counts.values().removeIf(count -> count < 1);
    common.removeIf(value -> counts.getOrDefault(value, 0.0) < RARE);
  }

  /** Of the latest attempts: each common value's, and that of the rest. */
  Map<String, Double> parts() {
    Map<String, Double> parts = new HashMap<>();
    common.forEach(value -> parts.put(value, counts.getOrDefault(value, 0.0) / all));
    parts.put(REST, Math.max(0, 1 - parts.values().stream().mapToDouble(part -> part).sum()));
    return parts;
  }
}
