package dev.switchback.outbox;

import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Carries the outbox to one receiver. An event leaves the outbox only after it was taken, so a
 * crash repeats a delivery and never loses one.
 */
final class Relay {
  private static final Logger LOG = LoggerFactory.getLogger(Relay.class);

  record Round(int taken, int failed) {}

  private final String name;
  private final Receiver receiver;
  private final Outbox outbox;
  private final List<Duration> retryAfter;
  private final Clock clock;
  private boolean failing;

  Relay(String name, Receiver receiver, Outbox outbox, List<Duration> retryAfter, Clock clock) {
    this.name = name;
    this.receiver = receiver;
    this.outbox = outbox;
    this.retryAfter = retryAfter;
    this.clock = clock;
  }

  /** {@code leads} is asked after the read, which may have outlasted this daemon's lease. */
  Round deliverDue(BooleanSupplier leads) {
    List<Delivery> due = outbox.due(name, clock.instant(), receiver.batchSize());
    if (due.isEmpty() || !leads.getAsBoolean()) {
      return new Round(0, 0);
    }
    Map<String, String> errors = receiver.deliver(due.stream().map(Delivery::event).toList());
    List<Delivery> taken = new ArrayList<>();
    List<Outbox.Failure> failures = new ArrayList<>();
    for (Delivery delivery : due) {
      String error = errors.get(delivery.event().id());
      if (error == null) {
        taken.add(delivery);
      } else {
        failures.add(new Outbox.Failure(delivery, error, retryTime(delivery)));
      }
    }
    outbox.record(taken, failures);
    if (!failing && !failures.isEmpty()) {
      LOG.warn("{} did not take an event: {}", name, failures.get(0).error());
    }
    failing = !failures.isEmpty();
    return new Round(taken.size(), failures.size());
  }

  private @Nullable Instant retryTime(Delivery failed) {
    return failed.failures() < retryAfter.size()
        ? clock.instant().plus(retryAfter.get(failed.failures()))
        : null;
  }
}
