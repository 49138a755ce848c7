package dev.switchback.payment.resolver;

import dev.switchback.payment.Payment;

/** Somebody who knows what became of a payment. Calls block, and end within a timeout. */
interface StatusSource {
  boolean canQuery(Payment payment);

  boolean canClose(Payment payment);

  StatusAnswer query(Payment payment);

  /** CANCELLED confirms that it can no longer be paid. */
  StatusAnswer close(Payment payment);
}
