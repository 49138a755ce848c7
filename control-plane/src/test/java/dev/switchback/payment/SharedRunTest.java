package dev.switchback.payment;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class SharedRunTest {
  private final Semaphore mayEnd = new Semaphore(0);
  private final AtomicInteger runs = new AtomicInteger();
  private final List<String> results = new CopyOnWriteArrayList<>();
  private Runnable second =
      () -> {
        throw new IllegalStateException("the second failed");
      };
  private final SharedRun shared =
      new SharedRun(
          () -> {
            int number = runs.incrementAndGet();
            mayEnd.acquireUninterruptibly();
            if (number == 2) {
              second.run();
            }
          });

  /** Returns once it waits. */
  private Thread call() {
    Thread caller =
        new Thread(
            () -> {
              try {
                shared.run();
                results.add("done");
              } catch (IllegalStateException | StackOverflowError e) {
                results.add(e.getMessage());
              }
            });
    caller.start();
    while (caller.getState() != Thread.State.WAITING) {
      Thread.onSpinWait();
    }
    return caller;
  }

  @Test
  void thoseWhoComeDuringARunShareTheNextAndItsFailure() throws InterruptedException {
    List<Thread> callers = List.of(call(), call(), call(), call());

    mayEnd.release(9);
    for (Thread caller : callers) {
      caller.join();
    }

    assertThat(runs).hasValue(2);
    assertThat(results).hasSize(4).containsOnlyOnce("done").contains("the second failed");
    shared.run();
    assertThat(runs).hasValue(3);
  }

  @Test
  void aRunThatAnErrorEndsIsNotTakenForDone() throws InterruptedException {
    second =
        () -> {
          throw new StackOverflowError("too deep");
        };
    List<Thread> callers = List.of(call(), call(), call());

    mayEnd.release(9);
    for (Thread caller : callers) {
      caller.join();
    }

    assertThat(results).hasSize(3).containsOnlyOnce("done");
  }
}
