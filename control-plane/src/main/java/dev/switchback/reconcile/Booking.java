package dev.switchback.reconcile;

import dev.switchback.payment.Attempt;
import dev.switchback.payment.PaymentState;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** An attempt, with as much as reconciliation needs to know of it. */
public record Booking(
    String attempt,
    String identity,
    @Nullable String key,
    @Nullable String order,
    String channel,
    PaymentState state,
    @Nullable Long amount,
    @Nullable String currency,
    long createdMs,
    @Nullable Instant succeededAt,
    boolean conflictOpen)
    implements Attempt {
  boolean succeeded() {
    return state.isPaid();
  }
}
