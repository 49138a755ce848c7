package dev.switchback.report;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.switchback.Unavailable;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class TurnsTest {
  private final Turns turns = new Turns();

  @Test
  void twoReportsReadTheOthersWaitAndOneTooManyIsRefused() throws InterruptedException {
    CompletableFuture<Boolean> database = new CompletableFuture<>();
    AtomicInteger reads = new AtomicInteger();
    Runnable report = () -> turns.take(() -> reads.incrementAndGet() > 0 && database.join());
    List<Thread> people =
        Stream.generate(() -> new Thread(() -> turns.admit(report))).limit(12).toList();
    people.forEach(Thread::start);
    try {
      while (!people.stream().allMatch(one -> one.getState() == Thread.State.WAITING)) {
        Thread.onSpinWait();
      }

      assertThat(reads).hasValue(2);
      assertThatThrownBy(() -> turns.admit(report)).isInstanceOf(Unavailable.class);
    } finally {
      database.complete(true);
    }
    for (Thread person : people) {
      person.join();
    }
    turns.admit(report);
    assertThat(reads).hasValue(13);
  }
}
