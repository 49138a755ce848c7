package dev.switchback.payment;

/** Somebody who knows what became of a payment. Calls block, and end within a timeout. */
public interface Authority {
  boolean canQuery(Payment payment);

  boolean canClose(Payment payment);

  Testimony query(Payment payment);

  /** CANCELLED confirms that it can no longer be paid. */
  Testimony close(Payment payment);
}
