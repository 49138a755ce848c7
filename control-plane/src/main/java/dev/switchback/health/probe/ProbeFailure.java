package dev.switchback.health.probe;

/** A probe did not pass. */
public final class ProbeFailure extends Exception {
  private static final int MAX_DETAIL_LENGTH = 200;

  private final ProbeStatus outcome;

  public ProbeFailure(ProbeStatus outcome, String detail) {
    super(shortened(detail, MAX_DETAIL_LENGTH));
    this.outcome = outcome;
  }

  static ProbeFailure down(String detail) {
    return new ProbeFailure(ProbeStatus.DOWN, detail);
  }

  ProbeStatus outcome() {
    return outcome;
  }

  ProbeFailure during(String step) {
    return new ProbeFailure(outcome, step + ": " + getMessage());
  }

  static String shortened(String text, int maxCharacters) {
    return text.codePointCount(0, text.length()) <= maxCharacters
        ? text
        : text.substring(0, text.offsetByCodePoints(0, maxCharacters)) + "...";
  }
}
