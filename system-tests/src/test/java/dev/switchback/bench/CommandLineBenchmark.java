package dev.switchback.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.switchback.harness.Program;
import dev.switchback.system.harness.Checkout;
import dev.switchback.system.harness.Stack;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** How long on-call waits for {@code switchback status}. */
public final class CommandLineBenchmark implements Benchmark {
  @Override
  public void run(Report report, Effort effort) throws IOException {
    int runs = effort.pick(3, 15);
    report.section(
        "The command line",
        "%d runs of `status`, each in a new JVM, between runs of `java -version`.".formatted(runs));
    Path jar = Checkout.root().resolve("control-plane/target/switchback.jar");
    Series packaged = new Series();
    Series bareJar = new Series();
    Series emptyJvm = new Series();
    try (Stack stack = Stack.create().start()) {
      Path launcher = install(jar, stack.dir());
      for (int run = 0; run < runs; run++) {
        packaged.add(millisOf(stack, List.of("sh", launcher.toString(), "status")));
        bareJar.add(millisOf(stack, List.of("java", "-jar", jar.toString(), "status")));
        emptyJvm.add(millisOf(stack, List.of("java", "-version")));
      }
    }
    report.figure("An empty JVM, median", "%.0f ms".formatted(emptyJvm.median()));
    figure(report, "`switchback status`, median", packaged, emptyJvm);
    figure(report, "`java -jar switchback.jar status`, median", bareJar, emptyJvm);
  }

  /** The packages' launcher, which passes JVM options of its own. */
  private static Path install(Path jar, Path prefix) throws IOException {
    Path share = Files.createDirectories(prefix.resolve("share/switchback"));
    Files.createSymbolicLink(share.resolve("switchback.jar"), jar);
    return Files.copy(
        Checkout.root().resolve("packaging/src/switchback"),
        Files.createDirectories(prefix.resolve("bin")).resolve("switchback"));
  }

  private static void figure(Report report, String name, Series status, Series emptyJvm) {
    report.figure(
        name,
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
