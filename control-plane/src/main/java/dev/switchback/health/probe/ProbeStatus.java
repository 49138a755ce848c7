package dev.switchback.health.probe;

import java.util.Locale;

/**
 * What one probe found. Only {@link #DOWN} counts against a channel: payments use the merchant's
 * own credentials, clock and quota, so a fault in the probe's says nothing about them.
 */
public enum ProbeStatus {
  PASSED("passed"),
  DOWN("provider down"),
  CREDENTIALS("our credentials or clock are wrong"),
  RATE_LIMITED("rate-limited"),
  REJECTED("the provider refuses the probe's request"),
  INCONCLUSIVE("no verdict");

  private final String meaning;

  ProbeStatus(String meaning) {
    this.meaning = meaning;
  }

  public String meaning() {
    return meaning;
  }

  public boolean isConclusive() {
    return this == PASSED || this == DOWN;
  }

  public String label() {
    return name().toLowerCase(Locale.ROOT);
  }
}
