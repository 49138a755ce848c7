package dev.switchback.drill;

import java.util.Collection;
import java.util.NavigableSet;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.concurrent.locks.LockSupport;

/** The drill's clock, and what happened by it. */
final class Trace {
  record Arrival(long atMs, String channel) {}

  enum Outcome {
    /** The answer told how the payment stands. */
    CONCLUDED,
    /** The answer was lost, or said that the result is not known. */
    NO_RESULT,
    UNAVAILABLE,
    NO_CHANNEL,
    /** An earlier attempt was in the way. */
    LOCKED;

    static Outcome of(Service.Answer answer) {
      if (answer.refusal().isEmpty() || answer.state().equals("SUCCEEDED")) {
        return CONCLUDED;
      }
      return switch (answer.refusal()) {
        case "guard_unavailable" -> UNAVAILABLE;
        case "no_channel" -> NO_CHANNEL;
        case "order_locked", "payment_in_flight", "payment_unknown", "payment_open" -> LOCKED;
        default -> NO_RESULT;
      };
    }

    boolean isRefusal() {
      return this != CONCLUDED && this != NO_RESULT;
    }
  }

  /** A customer's request to pay. */
  record Request(long sentMs, long answeredMs, int order, Outcome outcome) {
    boolean concluded() {
      return outcome == Outcome.CONCLUDED;
    }
  }

  private volatile long startNanos = System.nanoTime();
  final Collection<Arrival> arrivals = new ConcurrentLinkedQueue<>();
  final Collection<Request> requests = new ConcurrentLinkedQueue<>();

  /** When a daemon said that Redis was being refilled. */
  final NavigableSet<Long> refillingMs = new ConcurrentSkipListSet<>();

  /** Sets the clock to zero. */
  void begin() {
    startNanos = System.nanoTime();
  }

  long nowMs() {
    return (System.nanoTime() - startNanos) / 1_000_000;
  }

  void sleepUntil(long atMs) {
    for (long leftMs = atMs - nowMs(); leftMs > 0; leftMs = atMs - nowMs()) {
      LockSupport.parkNanos(leftMs * 1_000_000);
    }
  }

  void arrived(String channel) {
    arrivals.add(new Arrival(nowMs(), channel));
  }
}
