package dev.switchback.health;

import java.util.Comparator;
import java.util.List;

/**
 * What the daemons together see of a channel: the median of their observations, with ties going to
 * the channel. So it takes more than half of them to degrade it, and half to bring it back.
 */
record Evidence(Observation median, boolean answers, int passes) {
  static Evidence of(List<Observation> observations, Health health) {
    List<Observation> all = observations.stream().map(seen -> seen.relevantTo(health)).toList();
    List<Observation> decided =
        all.stream().filter(seen -> seen.inconclusive().isEmpty() || seen.justFailed()).toList();
    List<Observation> voters = decided.isEmpty() ? all : decided;
    if (voters.isEmpty()) {
      return new Evidence(Observation.NONE, false, 0);
    }
    Comparator<Observation> bestFirst =
        Comparator.comparing((Observation seen) -> seen.failing().isPresent())
            .thenComparingDouble(Observation::failRate)
            .thenComparing(seen -> !seen.complete());
    return new Evidence(
        median(voters, bestFirst),
        median(voters, Comparator.comparing(seen -> !seen.answers())).answers(),
        median(voters, Comparator.comparingInt(seen -> -seen.passes())).passes());
  }

  private static Observation median(List<Observation> voters, Comparator<Observation> bestFirst) {
    return voters.stream().sorted(bestFirst).toList().get((voters.size() - 1) / 2);
  }
}
