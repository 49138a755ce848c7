package dev.switchback;

import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/** One thread's rest between rounds of work, which other threads can cut short. */
public final class Pause {
  private final Semaphore wakeUps = new Semaphore(0);

  /** Ends the current or next wait. */
  public void cutShort() {
    wakeUps.release();
  }

  public void await(Duration longest) throws InterruptedException {
    if (wakeUps.tryAcquire(longest.toMillis(), TimeUnit.MILLISECONDS)) {
      wakeUps.drainPermits();
    }
  }
}
