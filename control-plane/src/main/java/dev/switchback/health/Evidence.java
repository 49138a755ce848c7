package dev.switchback.health;

import java.util.Comparator;
import java.util.List;

/**
 * What the daemons together see of a channel: the median of their reports, with ties going to the
 * channel. So it takes more than half of them to degrade it, and half to bring it back.
 */
record Evidence(ProbeReport median, boolean answers, int passes) {
  static Evidence of(List<ProbeReport> reports, Health health) {
    List<ProbeReport> all = reports.stream().map(seen -> seen.relevantTo(health)).toList();
    List<ProbeReport> decided =
        all.stream().filter(seen -> seen.inconclusive().isEmpty() || seen.justFailed()).toList();
    List<ProbeReport> voters = decided.isEmpty() ? all : decided;
    if (voters.isEmpty()) {
      return new Evidence(ProbeReport.NONE, false, 0);
    }
    Comparator<ProbeReport> bestFirst =
        Comparator.comparing((ProbeReport seen) -> seen.failing().isPresent())
            .thenComparingDouble(ProbeReport::failRate)
            .thenComparing(seen -> !seen.complete());
    return new Evidence(
        median(voters, bestFirst),
        median(voters, Comparator.comparing(seen -> !seen.answers())).answers(),
        median(voters, Comparator.comparingInt(seen -> -seen.passes())).passes());
  }

  private static ProbeReport median(List<ProbeReport> voters, Comparator<ProbeReport> bestFirst) {
    return voters.stream().sorted(bestFirst).toList().get((voters.size() - 1) / 2);
  }
}
