package dev.switchback.payment;

import java.util.List;
import java.util.Random;

/** A test in which a seed makes every choice. */
public abstract class Simulation extends WithStores {
  protected Random random;

  /** Maven's summary numbers a test's rows and drops their names, so the failure names the seed. */
  protected void replayable(long seed, Runnable simulation) {
    random = new Random(seed);
    try {
      simulation.run();
    } catch (AssertionError | RuntimeException e) {
      throw new AssertionError("seed " + seed + ": " + e.getMessage(), e);
    }
  }

  protected boolean oneIn(int times) {
    return random.nextInt(times) == 0;
  }

  protected <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
