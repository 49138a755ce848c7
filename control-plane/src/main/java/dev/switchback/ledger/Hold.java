package dev.switchback.ledger;

import dev.switchback.payment.Payment;
import dev.switchback.payment.PaymentState;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;

/** Amounts reserved until a payment settles. */
record Hold(
    String id, String paymentKey, String identity, State state, List<Leg> legs, Instant createdAt) {
  static final int MAX_LEGS = 16;

  enum State {
    HELD,
    POSTED,
    VOIDED,
    EXPIRED
  }

  Hold with(State next) {
    return new Hold(id, paymentKey, identity, next, legs, createdAt);
  }

  /** The state that its payment's attempts call for. Any doubt keeps it held. */
  State due(List<Payment> attempts, Duration expiry, Instant now) {
    // Even a paid attempt may yet be refunded to close its conflict.
    if (attempts.stream().anyMatch(Payment::conflictOpen)) {
      return State.HELD;
    }
    if (attempts.stream().anyMatch(attempt -> attempt.state().isPaid())) {
      return State.POSTED;
    }
    if (attempts.stream().anyMatch(attempt -> !attempt.state().isSettled())) {
      return State.HELD;
    }
    Instant waitingSince = createdAt;
    if (!attempts.isEmpty()) {
      Payment last = attempts.stream().max(Comparator.comparing(Payment::createdMs)).orElseThrow();
      if (last.state() != PaymentState.RELEASED) {
        return State.VOIDED;
      }
      // The client may retry a released payment, and gets the whole expiry to do so.
      Instant released = Instant.ofEpochMilli(last.updatedMs());
      waitingSince = released.isAfter(createdAt) ? released : createdAt;
    }
    return now.isBefore(waitingSince.plus(expiry)) ? State.HELD : State.EXPIRED;
  }
}
