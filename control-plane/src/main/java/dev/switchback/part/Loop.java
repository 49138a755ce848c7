package dev.switchback.part;

import dev.switchback.Background;
import dev.switchback.Causes;
import dev.switchback.FirstCauses;
import dev.switchback.Pause;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A thread that repeats one step. Of an outage, each cause and the end are logged. */
public final class Loop implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Loop.class);
  private static final Duration LEAST_PAUSE_AFTER_FAILURE = Duration.ofMillis(200);
  private static final Duration TIME_TO_STOP = Duration.ofSeconds(3);

  private final Pause rest = new Pause();
  private final Thread thread;
  private final FirstCauses causesLogged = new FirstCauses();
  private volatile @Nullable RuntimeException failure;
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

  /** Why the last step failed, if it did. */
  public Optional<RuntimeException> failure() {
    return Optional.ofNullable(failure);
  }

  private void repeat(String name, Duration pause, Runnable step) {
    try {
      while (!closed) {
        attempt(name, step);
        if (failure != null) {
          Thread.sleep(LEAST_PAUSE_AFTER_FAILURE.toMillis());
        }
        rest.await(pause);
      }
    } catch (InterruptedException stopping) {
      Thread.currentThread().interrupt();
    }
  }

  private void attempt(String name, Runnable step) {
    try {
      step.run();
      if (failure != null) {
        LOG.info("{} works again", name);
      }
      failure = null;
      causesLogged.clear();
    } catch (RuntimeException e) {
      failure = e;
      String cause = Causes.root(e);
      if (!closed && causesLogged.add(cause)) {
        LOG.warn("{} failed and keeps trying: {}: {}", name, e.getClass().getSimpleName(), cause);
        LOG.debug("{} failed at", name, e);
      }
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
