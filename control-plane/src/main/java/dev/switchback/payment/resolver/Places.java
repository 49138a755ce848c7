package dev.switchback.payment.resolver;

import dev.switchback.Unavailable;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;

/** Bounds the calls that hold one of the server's threads for as long as a provider hangs. */
final class Places {
  private static final int MAX_AT_ONCE = 64;

  private final Semaphore free = new Semaphore(MAX_AT_ONCE);

  <T> T hold(Supplier<T> call) {
    if (!free.tryAcquire()) {
      throw new Unavailable("too many cancellations and queries are under way; try again");
    }
    try {
      return call.get();
    } finally {
      free.release();
    }
  }
}
