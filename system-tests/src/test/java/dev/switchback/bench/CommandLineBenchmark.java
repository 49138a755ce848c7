package dev.switchback.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.switchback.system.harness.Program;
import dev.switchback.system.harness.Stack;
import java.util.List;

/** How long on-call waits for {@code switchback status}. */
public final class CommandLineBenchmark implements Benchmark {
  @Override
  public void run(Report report, Effort effort) {
    int runs = effort.pick(3, 15);
    report.section(
        "The command line",
        "%d runs of `java -jar switchback.jar status`, each in a new JVM, between runs of `java -version`."
            .formatted(runs));
    String jar = Program.repository().resolve("control-plane/target/switchback.jar").toString();
    Series status = new Series();
    Series emptyJvm = new Series();
    try (Stack stack = Stack.create().start()) {
      for (int run = 0; run < runs; run++) {
        status.add(millisOf(stack, List.of("java", "-jar", jar, "status")));
        emptyJvm.add(millisOf(stack, List.of("java", "-version")));
      }
    }
    report.figure("An empty JVM, median", "%.0f ms".formatted(emptyJvm.median()));
    report.figure(
        "`status`, median",
        "%.0f ms (%.0f × an empty JVM; slowest %.0f ms)"
            .formatted(status.median(), status.median() / emptyJvm.median(), status.max()),
        Target.atMost(1000, "ms").judge(status.median()));
  }

  private static double millisOf(Stack stack, List<String> command) {
    long start = System.nanoTime();
    Program.Result result = Program.run(stack.dir(), command);
    assertThat(result.exit()).as(result.err()).isZero();
    return (System.nanoTime() - start) / 1e6;
  }
}
