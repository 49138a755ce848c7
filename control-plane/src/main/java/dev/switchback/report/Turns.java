package dev.switchback.report;

import dev.switchback.Unavailable;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;

/** Reports take turns at half of the connections for people, so a search always finds one. */
final class Turns {
  static final int MOST_READING = 2;
  static final int MOST_REPORTS = 12;

  private final Semaphore reading = new Semaphore(MOST_READING, true);
  private final Semaphore reports = new Semaphore(MOST_REPORTS);

  /** Each report holds one of the server's threads, which callbacks need too. */
  void admit(Runnable report) {
    if (!reports.tryAcquire()) {
      throw new Unavailable(MOST_REPORTS + " reports are being made already; try again");
    }
    try {
      report.run();
    } finally {
      reports.release();
    }
  }

  <T> T take(Supplier<T> read) {
    try {
      reading.acquire();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new Unavailable("the daemon is stopping");
    }
    try {
      return read.get();
    } finally {
      reading.release();
    }
  }
}
