package dev.switchback.health;

import dev.switchback.health.probe.ProbeStatus;
import dev.switchback.health.probe.ProbeType;
import org.jspecify.annotations.Nullable;

/**
 * One probe as one daemon sees it.
 *
 * @param failure the newest failure, present only while the window is at or over the fail rate
 */
record Reading(
    ProbeType type,
    ProbeStatus latest,
    String detail,
    double failRate,
    @Nullable String failure,
    double latencyMs,
    long checkedAtMs) {

  Reading withEmptyWindow() {
    return new Reading(type, latest, detail, 0, null, latencyMs, checkedAtMs);
  }
}
