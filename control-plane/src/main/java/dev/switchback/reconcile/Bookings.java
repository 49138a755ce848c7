package dev.switchback.reconcile;

import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The journal, read in bulk. */
public interface Bookings {
  interface Visitor {
    /** {@code alone} says that its order has no other attempt. */
    void visit(Booking booking, boolean alone);
  }

  /** By the time at which Switchback learned of the success; {@code until} is excluded. */
  void forEachSucceeded(String channel, Instant from, Instant until, Visitor visitor);

  /** Every attempt, on any channel, of those orders that have one. */
  Map<String, List<Booking>> byOrder(Collection<String> orders);

  Optional<Instant> firstPaymentAt();
}
