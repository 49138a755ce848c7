package dev.switchback.payment.resolver;

import dev.switchback.Unavailable;
import java.util.concurrent.TimeUnit;

/** Spaces calls evenly. Idle time earns no burst. */
final class Pacer {
  private long nextSlotNanos = System.nanoTime();

  void awaitTurn(int perSecond) {
    try {
      TimeUnit.NANOSECONDS.sleep(reserve(System.nanoTime(), perSecond));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new Unavailable("the daemon is stopping");
    }
  }

  /** How long the caller must wait, in nanoseconds. */
  synchronized long reserve(long nowNanos, int perSecond) {
    long wait = Math.max(0, nextSlotNanos - nowNanos);
    nextSlotNanos = nowNanos + wait + TimeUnit.SECONDS.toNanos(1) / perSecond;
    return wait;
  }
}
