package dev.switchback.health;

import dev.switchback.health.probe.ProbeStatus;
import dev.switchback.health.probe.ProbeType;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One channel as one daemon sees it. Naming the attempt and stage that it counted for lets daemons
 * agree without comparing clocks.
 *
 * @param passes how often the stage's probe has passed since the stage began or any probe failed
 * @param complete whether every probe has a reading
 */
record ProbeReport(
    long attempt, @Nullable ProbeType stage, int passes, boolean complete, List<Reading> readings) {
  static final ProbeReport NONE = new ProbeReport(0, null, 0, false, List.of());

  /** The worst layer's, so that passing TCP probes cannot hide failing HTTP ones. */
  double failRate() {
    return readings.stream().mapToDouble(Reading::failRate).max().orElse(0);
  }

  Optional<Reading> failing() {
    return readings.stream().filter(reading -> reading.failure() != null).findFirst();
  }

  Optional<Reading> inconclusive() {
    return readings.stream().filter(reading -> !reading.latest().isConclusive()).findFirst();
  }

  boolean justFailed() {
    return readings.stream().anyMatch(reading -> reading.latest() == ProbeStatus.DOWN);
  }

  /** Every probe was tried, and got through the last time. */
  boolean answers() {
    return complete && !justFailed();
  }

  /** Without whatever was counted for an earlier attempt or stage. */
  ProbeReport relevantTo(Health health) {
    if (attempt != health.attempt()) {
      return new ProbeReport(
          attempt, stage, 0, complete, readings.stream().map(Reading::withEmptyWindow).toList());
    }
    return stage == health.stage() ? this : new ProbeReport(attempt, stage, 0, complete, readings);
  }
}
