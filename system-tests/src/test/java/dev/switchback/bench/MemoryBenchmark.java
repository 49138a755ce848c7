package dev.switchback.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.switchback.system.harness.Stack;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** Whether the gateway's memory stays flat. */
public final class MemoryBenchmark implements Benchmark {
  @Override
  public void run(Report report, Effort effort) {
    long goal = effort.pick(50_000L, 5_000_000L);
    Duration step = Duration.ofSeconds(effort.pick(1, 5));
    List<Long> sizesKib = new ArrayList<>();
    long requests = 0;
    try (Nginx backend = Nginx.answering("{\"ok\":true}");
        Stack stack =
            Stack.create(
                "gateway: {backend: \"%s\", workers: 1, access_log: /dev/null}"
                    .formatted(backend.url()))) {
      Wrk load = Wrk.post(stack.startGateway().gateway("/payments/{n}"), SpeedBenchmark.BODY);
      while (requests < goal || sizesKib.size() < 4) {
        Wrk.Result result = load.run(step);
        assertThat(result.errors()).isZero();
        requests += result.requests();
        sizesKib.add(Memory.residentKib(stack.nginx().pid()));
      }
    }

    // The collector makes the size saw up and down, so peaks are compared.
    int quarter = sizesKib.size() / 4;
    double early = peakMib(sizesKib.subList(0, quarter));
    double late = peakMib(sizesKib.subList(sizesKib.size() - quarter, sizesKib.size()));
    report.section(
        "Memory",
        "Resident size of nginx and one worker over %,d requests, each to a path of its own."
            .formatted(requests));
    report.figure("Peak in the first quarter", "%.1f MiB".formatted(early));
    report.figure("Peak in the last quarter", "%.1f MiB".formatted(late));
    report.figure(
        "Last against first",
        "%.2f ×".formatted(late / early),
        Target.atMost(1.05, "×").judge(late / early));
  }

  private static double peakMib(List<Long> sizesKib) {
    return sizesKib.stream().mapToLong(Long::longValue).max().orElseThrow() / 1024.0;
  }
}
