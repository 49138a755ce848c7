package dev.switchback.payment.resolver;

import dev.switchback.payment.PaymentState;
import org.jspecify.annotations.Nullable;

/** What a {@link StatusSource} answered. */
sealed interface StatusAnswer {
  record Says(
      PaymentState state,
      @Nullable Long amount,
      @Nullable String currency,
      @Nullable String reference)
      implements StatusAnswer {
    Says(PaymentState state) {
      this(state, null, null, null);
    }
  }

  record NotFound() implements StatusAnswer {}

  /** A timeout, an error, or any answer that is not one of the agreed ones. */
  record NoProof(String why) implements StatusAnswer {}

  default boolean says(PaymentState state) {
    return this instanceof Says says && says.state() == state;
  }

  /** One of a few words, fit for a metric's label. */
  default String word() {
    if (this instanceof Says says) {
      return says.state().name();
    }
    return this instanceof NotFound ? "NOT_FOUND" : "NO_PROOF";
  }
}
