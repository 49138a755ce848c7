package dev.switchback.outbox;

import dev.switchback.FirstCauses;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Carries the outbox to one receiver. An event leaves the outbox only after it was taken, so a
 * crash repeats a delivery and never loses one.
 */
final class Relay {
  private static final Logger LOG = LoggerFactory.getLogger(Relay.class);
  private static final Instant NEVER = Instant.ofEpochMilli(Long.MAX_VALUE);

  record Round(int taken, int failed) {}

  private final String name;
  private final Receiver receiver;
  private final Outbox outbox;
  private final List<Duration> retryAfter;
  private final Clock clock;
  private final FirstCauses causesLogged = new FirstCauses();

  Relay(String name, Receiver receiver, Outbox outbox, List<Duration> retryAfter, Clock clock) {
    this.name = name;
    this.receiver = receiver;
    this.outbox = outbox;
    this.retryAfter = retryAfter;
    this.clock = clock;
  }

  /** {@code leads} is asked after the read, which may have outlasted this daemon's lease. */
  Round deliverDue(BooleanSupplier leads) {
    List<Delivery> due =
        outbox.due(name, receiver.address(), clock.instant(), receiver.batchSize());
    if (due.isEmpty() || !leads.getAsBoolean()) {
      return new Round(0, 0);
    }
    Map<String, Rejection> rejections =
        receiver.deliver(due.stream().map(Delivery::event).toList());
    List<Delivery> taken = new ArrayList<>();
    List<Outbox.Failure> failures = new ArrayList<>();
    for (Delivery delivery : due) {
      Rejection rejection = rejections.get(delivery.event().id());
      if (rejection == null) {
        taken.add(delivery);
      } else {
        failures.add(failure(delivery, rejection));
      }
    }
    outbox.record(taken, failures);
    log(failures);
    return new Round(taken.size(), failures.size());
  }

  /** Of an outage, each pause and the first few causes. */
  private void log(List<Outbox.Failure> failures) {
    if (failures.isEmpty()) {
      causesLogged.clear();
    }
    for (Outbox.Failure failure : failures) {
      if (failure.pause() != null || causesLogged.add(failure.error())) {
        LOG.warn("{} did not take an event: {}", name, failure.error());
        return;
      }
    }
  }

  /** A receiver is stopped by a dead letter, so it is never stopped without an alert. */
  private Outbox.Failure failure(Delivery failed, Rejection rejection) {
    if (rejection instanceof Rejection.Gone) {
      return new Outbox.Failure(
          failed, rejection.error(), null, new Outbox.Pause(receiver.address(), NEVER));
    }
    Instant now = clock.instant();
    Duration pause = rejection instanceof Rejection.Busy busy ? busy.pause() : Duration.ZERO;
    return new Outbox.Failure(
        failed,
        rejection.error(),
        failed.failures() < retryAfter.size()
            ? now.plus(Collections.max(List.of(pause, retryAfter.get(failed.failures()))))
            : null,
        pause.isZero() ? null : new Outbox.Pause(receiver.address(), now.plus(pause)));
  }
}
