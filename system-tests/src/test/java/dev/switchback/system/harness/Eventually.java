package dev.switchback.system.harness;

import static org.assertj.core.api.Assertions.assertThat;

import dev.switchback.harness.Program;
import dev.switchback.harness.Unchecked;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.awaitility.core.ThrowingRunnable;

/** Waiting on conditions. The default limit is generous: it only ends a test that has failed. */
public final class Eventually {
  public static final Duration PATIENCE = Duration.ofSeconds(30);

  private static final Duration STEP = Duration.ofMillis(50);
  private static final Duration LONGEST_STEP = Duration.ofMillis(300);
  private static final int PAUSE_PER_WORK = 9;
  private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();

  private Eventually() {}

  public static void eventually(ThrowingRunnable assertion) {
    eventually(PATIENCE, assertion);
  }

  public static void eventually(Duration limit, ThrowingRunnable assertion) {
    sparingPolling().atMost(limit).ignoreExceptions().untilAsserted(assertion);
  }

  /** Fails at once, with the program's output, if the program ends first. */
  public static void whileAlive(Program program, Unchecked.Action assertion) {
    whilePossible(() -> assertAlive(program), assertion);
  }

  /** Waits for a start-up, but fails at once when {@code stillPossible} does. */
  static void whilePossible(Unchecked.Action stillPossible, Unchecked.Action assertion) {
    sparingPolling()
        .atMost(PATIENCE.multipliedBy(2))
        .ignoreExceptions()
        .failFast(stillPossible::run)
        .untilAsserted(assertion::run);
  }

  static void assertAlive(Program program) {
    assertThat(program.isAlive())
        .withFailMessage(() -> "the process ended early:\n" + program.output())
        .isTrue();
  }

  /** Fails the first time that the assertion does. */
  public static void consistently(Duration span, Unchecked.Action assertion) {
    long end = System.nanoTime() + span.toNanos();
    polling()
        .forever()
        .until(
            () -> {
              assertion.run();
              return System.nanoTime() > end;
            });
  }

  private static ConditionFactory polling() {
    return Awaitility.await()
        .pollInSameThread()
        .dontCatchUncaughtExceptions()
        .pollDelay(Duration.ZERO)
        .pollInterval(STEP);
  }

  /** A costly check, such as a command, would otherwise take a core from what it waits for. */
  private static ConditionFactory sparingPolling() {
    AtomicLong used = new AtomicLong(THREADS.getCurrentThreadCpuTime());
    return polling()
        .pollInterval(
            (count, previous) -> {
              long now = THREADS.getCurrentThreadCpuTime();
              long pause = PAUSE_PER_WORK * (now - used.getAndSet(now));
              return Duration.ofNanos(
                  Math.max(STEP.toNanos(), Math.min(pause, LONGEST_STEP.toNanos())));
            });
  }
}
