package dev.switchback.process;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** Runs things until SIGTERM or Ctrl-C, then stops them, the last one first. */
public final class Foreground {
  private final Deque<Runnable> stops = new ArrayDeque<>();
  private final CompletableFuture<Void> askedToStop = new CompletableFuture<>();

  private Foreground() {}

  public static void run(Consumer<Foreground> start) {
    Foreground foreground = new Foreground();
    CompletableFuture<Void> stopped = new CompletableFuture<>();
    Runtime.getRuntime()
        .addShutdownHook(
            new Thread(
                () -> {
                  if (!stopped.isDone()) {
                    foreground.askedToStop.complete(null);
                    stopped.join();
                    // Stopping on request is success; the JVM would report the signal.
                    Runtime.getRuntime().halt(0);
                  }
                }));
    try {
      start.accept(foreground);
      foreground.askedToStop.join();
    } finally {
      try {
        foreground.stops.forEach(Runnable::run);
      } finally {
        stopped.complete(null);
      }
    }
  }

  public void onStop(Runnable stop) {
    stops.push(stop);
  }

  public boolean isStopping() {
    return askedToStop.isDone();
  }
}
