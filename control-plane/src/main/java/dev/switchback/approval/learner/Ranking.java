package dev.switchback.approval.learner;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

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

  /** Rates of different times only raise a suspicion, which little is needed to confirm. */
  private static final double DEVIATIONS_TO_CONFIRM = 2;

  private static final int ATTEMPTS_TO_CONFIRM = 5;

  /** Enough payments make any gap certain, and a tiny one is not worth a route's traffic. */
  private static final double LEAST_GAP = 0.01;

  interface Comparison {
    /** A channel's rate over the time that the other has too. Beside itself, that is all of it. */
    Evidence beside(String channel, String other);
  }

  List<String> aheadOf(String channel) {
    return behind.getOrDefault(channel, List.of());
  }

  boolean isLevel() {
    return behind.values().stream().allMatch(List::isEmpty);
  }

  Ranking next(Set<String> channels, Comparison rates) {
    Map<String, List<String>> next = new HashMap<>();
    for (String channel : channels) {
      next.put(
          channel,
          channels.stream().filter(other -> isBehind(channel, other, rates)).sorted().toList());
    }
    return new Ranking(next);
  }

  private boolean isBehind(String channel, String other, Comparison rates) {
    if (channel.equals(other)) {
      return false;
    }
    Evidence own = rates.beside(channel, other);
    Evidence others = rates.beside(other, channel);
    Evidence allOwn = rates.beside(channel, channel);
    Evidence allOthers = rates.beside(other, other);
    double lead =
        Math.min(own.attempts(), others.attempts()) < ATTEMPTS_TO_CONFIRM
            ? 0
            : others.leadOver(own);
    boolean isDead = allOwn.most() <= Declines.ALMOST_NOTHING;
    return aheadOf(channel).contains(other)
        ? stays(own, others) || ((lead > 0 || isDead) && stays(allOwn, allOthers))
        : falls(own, others) || (lead >= DEVIATIONS_TO_CONFIRM && falls(allOwn, allOthers));
  }

  private static boolean stays(Evidence rate, Evidence other) {
    return other.gapTo(rate) >= LEAST_GAP / 2 && other.leadOver(rate) >= DEVIATIONS_TO_STAY;
  }

  private static boolean falls(Evidence seen, Evidence other) {
    Evidence rate = seen.forgiven();
    double gap = other.gapTo(rate);
    return gap >= LEAST_GAP
        && other.leadOver(rate) >= (gap >= WIDE_GAP ? DEVIATIONS_IF_WIDE : DEVIATIONS_IF_NARROW);
  }
}
