package dev.switchback.health.probe;

import java.time.Duration;
import java.time.Instant;

/** One finished probe. The detail is short and holds no secret. */
public record ProbeResult(ProbeStatus outcome, String detail, Duration latency, Instant at) {
  public String describe() {
    return outcome == ProbeStatus.PASSED ? detail : outcome.meaning() + ": " + detail;
  }
}
