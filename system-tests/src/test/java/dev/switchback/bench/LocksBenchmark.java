package dev.switchback.bench;

import java.util.List;
import java.util.stream.IntStream;

/** What the locks of payments past their retention cost Redis, in memory and in each new claim. */
public final class LocksBenchmark implements Benchmark {
  /** Fewer locks share the same fixed cost of their sets, so the target starts here. */
  private static final int JUDGED_FROM = 1_000_000;

  private static final int SAMPLE = 1000;
  private static final int CLAIMS_PER_ROUND = 1000;
  private static final int WARM_UP_ROUNDS = 3;
  private static final double TOLERANCE = 1.1;

  @Override
  public void run(Report report, Effort effort) {
    List<Integer> counts = effort.pick(List.of(10_000, 100_000), List.of(1_000_000, 10_000_000));
    int most = counts.get(counts.size() - 1);
    int rounds = effort.pick(5, 101);
    report.section(
        "Locks past retention",
        ("The restore script is given paid payments that are past their retention, each with a key"
                + " and an order. Memory is the growth of `used_memory`. That Redis and one with no"
                + " locks then take turns at %d rounds of %,d new claims, one in each call. The"
                + " ratio is the median of the rounds' ratios of Redis's processor time.")
            .formatted(rounds, CLAIMS_PER_ROUND));
    try (LockedRedis full = new LockedRedis();
        LockedRedis empty = new LockedRedis()) {
      for (int count : counts) {
        full.fillTo(count);
        reportMemory(report, count, full.bytesPerLock());
      }
      full.open();
      empty.open();
      long free = IntStream.range(0, SAMPLE).filter(i -> !full.locks(i * (most / SAMPLE))).count();
      report.figure(
          "Of %,d sampled, those whose key or order is not refused".formatted(SAMPLE),
          String.valueOf(free),
          Target.atMost(0, "").judge((double) free));
      compareClaims(report, most, full, empty, rounds);
    }
  }

  private static void reportMemory(Report report, int count, double bytes) {
    String name = "A key and its order, among %,d".formatted(count);
    String value = "%.1f bytes".formatted(bytes);
    if (count < JUDGED_FROM) {
      report.figure(name, value);
    } else {
      report.figure(name, value, Target.atMost(32, "bytes").judge(bytes));
    }
  }

  private static void compareClaims(
      Report report, int locks, LockedRedis full, LockedRedis empty, int rounds) {
    full.microsPerClaim(WARM_UP_ROUNDS * CLAIMS_PER_ROUND);
    empty.microsPerClaim(WARM_UP_ROUNDS * CLAIMS_PER_ROUND);
    Series withLocks = new Series();
    Series without = new Series();
    Series ratios = new Series();
    for (int round = 0; round < rounds; round++) {
      double fullMicros = full.microsPerClaim(CLAIMS_PER_ROUND);
      double emptyMicros = empty.microsPerClaim(CLAIMS_PER_ROUND);
      withLocks.add(fullMicros);
      without.add(emptyMicros);
      ratios.add(fullMicros / emptyMicros);
    }
    report.figure(
        "A claim with %,d locks, against one with none".formatted(locks),
        "%.2f × (%.0f µs and %.0f µs)"
            .formatted(ratios.median(), withLocks.median(), without.median()),
        Target.atMost(TOLERANCE, "×").judge(ratios.median()));
  }
}
