package dev.switchback.harness;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.concurrent.Callable;

/** Lets fixtures be used from lambdas: a checked exception simply ends the run. */
public final class Unchecked {
  public interface Action {
    void run() throws Exception;
  }

  private Unchecked() {}

  public static <T> T get(Callable<T> step) {
    try {
      return step.call();
    } catch (RuntimeException e) {
      throw e;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (Exception e) {
      throw new IllegalStateException(e);
    }
  }

  public static void run(Action step) {
    get(
        () -> {
          step.run();
          return null;
        });
  }
}
