package dev.switchback.provider;

import java.time.Duration;

/** One timeout, shared by the several requests that a call may need. */
public final class Deadline {
  private final long endNanos;

  public Deadline(Duration timeout) {
    endNanos = System.nanoTime() + timeout.toNanos();
  }

  public Duration remaining() throws ProviderException {
    long nanos = endNanos - System.nanoTime();
    if (nanos <= 0) {
      throw new ProviderException(Fault.DOWN, "timed out");
    }
    return Duration.ofNanos(nanos);
  }
}
