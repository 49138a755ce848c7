package dev.switchback.reconcile;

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
    Instant createdAt,
    @Nullable Instant succeededAt) {
  boolean succeeded() {
    return state == PaymentState.SUCCEEDED;
  }

  /** The record of a success that the gateway never sent. */
  public boolean unseen() {
    return attempt.startsWith("unseen-");
  }
}
