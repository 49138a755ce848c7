package dev.switchback.provider;

import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Asks the provider for its current keys when a callback is signed with one that we do not know.
 * Anyone can send such a callback, so look-ups are spaced out, and callbacks that arrive together
 * share one.
 */
public final class KeyLookup {
  private static final Duration SPACING = Duration.ofSeconds(1);
  private static final Duration TIMEOUT = Duration.ofSeconds(3);
  private static final int MAX_WAITING = 32;

  public interface Step {
    void run(Deadline deadline) throws ProviderException;
  }

  private final Step step;
  private final Semaphore places = new Semaphore(MAX_WAITING);
  private long startedNanos = System.nanoTime() - SPACING.toNanos();
  private @Nullable String failure;

  public KeyLookup(Step step) {
    this.step = step;
  }

  /** Returns once a look-up that began after this call has succeeded. */
  public void await() throws CallbackRefusal {
    long askedNanos = System.nanoTime();
    if (!places.tryAcquire()) {
      throw unavailable("too many callbacks are waiting");
    }
    try {
      lookUpAfter(askedNanos);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw unavailable("the daemon is stopping");
    } finally {
      places.release();
    }
  }

  private synchronized void lookUpAfter(long askedNanos)
      throws CallbackRefusal, InterruptedException {
    if (startedNanos - askedNanos < 0) {
      TimeUnit.NANOSECONDS.sleep(startedNanos + SPACING.toNanos() - System.nanoTime());
      startedNanos = System.nanoTime();
      try {
        step.run(new Deadline(TIMEOUT));
        failure = null;
      } catch (ProviderException e) {
        failure = e.getMessage();
      }
    }
    if (failure != null) {
      throw unavailable(failure);
    }
  }

  private static CallbackRefusal unavailable(String cause) {
    return new CallbackRefusal(
        CallbackRefusal.Kind.UNAVAILABLE, "the signing key cannot be looked up: " + cause);
  }
}
