package dev.switchback.bench;

/**
 * One measurement. {@link Bench} finds each {@code XyzBenchmark} in this package and calls it
 * {@code xyz}.
 */
public interface Benchmark {
  void run(Report report, Effort effort) throws Exception;
}
