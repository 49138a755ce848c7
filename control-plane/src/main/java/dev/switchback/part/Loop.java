package dev.switchback.part;

import dev.switchback.Background;
import dev.switchback.Pause;
import java.time.Duration;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A thread that repeats one step. An outage is logged when it starts and when it ends. */
public final class Loop implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Loop.class);
  private static final Duration LEAST_PAUSE_AFTER_FAILURE = Duration.ofMillis(200);
  private static final Duration TIME_TO_STOP = Duration.ofSeconds(3);

  private final Pause rest = new Pause();
  private final Thread thread;
  private volatile boolean closed;

  public Loop(String name, Duration pause, Runnable step) {
    thread = Background.threads(name).newThread(() -> repeat(name, pause, step));
  }

  public void start() {
    thread.start();
  }

  /** Cuts the current or next pause short. */
  public void wake() {
    rest.cutShort();
  }

  private void repeat(String name, Duration pause, Runnable step) {
    boolean failing = false;
    try {
      while (!closed) {
        failing = !attempt(name, step, failing);
        if (failing) {
          Thread.sleep(LEAST_PAUSE_AFTER_FAILURE.toMillis());
        }
        rest.await(pause);
      }
    } catch (InterruptedException stopping) {
      Thread.currentThread().interrupt();
    }
  }

  private boolean attempt(String name, Runnable step, boolean wasFailing) {
    try {
      step.run();
      if (wasFailing) {
        LOG.info("{} works again", name);
      }
      return true;
    } catch (RuntimeException e) {
      if (!wasFailing && !closed) {
        LOG.warn("{} failed and keeps trying: {}", name, e.toString());
        LOG.debug("{} failed at", name, e);
      }
      return false;
    }
  }

  @Override
  public void close() {
    closed = true;
    thread.interrupt();
    try {
      thread.join(TIME_TO_STOP.toMillis());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
