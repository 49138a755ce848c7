package dev.switchback.drill;

import java.util.Collection;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.locks.LockSupport;

/** The drill's clock, and what happened by it. */
final class Trace {
  record Arrival(long atMs, String channel) {}

  /** A request of a client. It is concluded if the answer told how the payment stands. */
  record Request(long sentMs, long answeredMs, int order, boolean concluded) {}

  private final long startNanos = System.nanoTime();
  final Collection<Arrival> arrivals = new ConcurrentLinkedQueue<>();
  final Collection<Request> requests = new ConcurrentLinkedQueue<>();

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
