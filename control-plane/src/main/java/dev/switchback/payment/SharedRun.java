package dev.switchback.payment;

import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/** Does one piece of work for all who wait. Each gets the result of a run begun after its call. */
final class SharedRun {
  private final Runnable work;
  // Fair, so that nobody waits for more than the run under way and the next.
  private final Lock turn = new ReentrantLock(true);
  private final AtomicLong begun = new AtomicLong();
  private @Nullable RuntimeException failure;

  SharedRun(Runnable work) {
    this.work = work;
  }

  void run() {
    long before = begun.get();
    turn.lock();
    try {
      if (begun.compareAndSet(before, before + 1)) {
        // Stays if an Error ends the run, which those who share it must not take for done.
        failure = new IllegalStateException("the shared run did not end");
        failure = attempt();
      }
      if (failure != null) {
        throw failure;
      }
    } finally {
      turn.unlock();
    }
  }

  private @Nullable RuntimeException attempt() {
    try {
      work.run();
      return null;
    } catch (RuntimeException e) {
      return e;
    }
  }
}
