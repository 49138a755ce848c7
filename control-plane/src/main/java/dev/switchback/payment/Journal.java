package dev.switchback.payment;

import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** The lasting record of payments, for reading. It trails Redis by the journal's lag. */
public interface Journal {
  /** The attempts that match: paid ones, then those that are open or in conflict, newest first. */
  List<Payment> find(Target target);

  /** The attempt that speaks for a key or an order. */
  default Optional<Payment> holder(Target target) {
    return find(target).stream().findFirst();
  }

  /** 0 for an attempt that it does not have. */
  int revision(String attempt);

  /** Newest first. */
  List<PaymentHistory> list(PaymentFilter filter);

  /** Every attempt on each of the orders that has any, oldest first. */
  Map<String, List<Payment>> byOrders(Collection<String> orders);

  /** By the time at which Switchback learned of the success; {@code until} is excluded. */
  void forEachSucceeded(String channel, Instant from, Instant until, Consumer<Payment> action);

  Backlog backlog();
}
