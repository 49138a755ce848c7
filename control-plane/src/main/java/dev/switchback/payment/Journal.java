package dev.switchback.payment;

import java.util.List;
import java.util.Optional;

/** The lasting record of payments, for reading. It trails Redis by the journal's lag. */
public interface Journal {
  /** The first 100 attempts that match, in the order of {@link Attempt#FOREMOST_FIRST}. */
  List<Payment> find(Target target);

  /** The attempt that speaks for a key or an order. */
  default Optional<Payment> holder(Target target) {
    return find(target).stream().findFirst();
  }

  /** Whether the attempt's timeline has the very change that made this revision. */
  boolean holds(Payment revision);

  /** Newest first. */
  List<PaymentHistory> list(PaymentFilter filter);

  Backlog backlog();
}
