package dev.switchback.payment;

import org.jspecify.annotations.Nullable;

/** What an observation did, and the payment as it now is; there is none when it is missing. */
public record Outcome(Result result, @Nullable Payment payment, @Nullable String reason) {
  public enum Result {
    APPLIED,
    /** It was known already. */
    UNCHANGED,
    /** The transition table has no such move. */
    IGNORED,
    CONFLICT,
    MISSING
  }
}
