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
  private final SharedRun shared =
      new SharedRun(
          () -> {
            int number = runs.incrementAndGet();
            mayEnd.acquireUninterruptibly();
            if (number == 2) {
              throw new IllegalStateException("the second failed");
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
              } catch (IllegalStateException e) {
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
}
