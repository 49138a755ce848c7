package dev.switchback.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.switchback.harness.Program;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Runs benchmarks by name. A missed target is a result; only a broken benchmark is a failure. */
public final class Bench {
  private static final Pattern CLASS_FILE = Pattern.compile("(\\w+)Benchmark\\.class");

  private Bench() {}

  public static void main(String[] arguments) throws Exception {
    Locale.setDefault(Locale.ROOT);
    Map<String, String> classes = benchmarkClasses();
    List<String> names = new ArrayList<>(List.of(arguments));
    Effort effort = names.remove("--quick") ? Effort.QUICK : Effort.FULL;
    if (names.contains("--list")) {
      classes.keySet().forEach(System.out::println);
      return;
    }
    if (!classes.keySet().containsAll(names)) {
      System.err.println("usage: scripts/bench [--quick] [NAME...], with " + classes.keySet());
      System.exit(2);
    }

    // Standard output is the report alone, whatever a daemon in this JVM logs.
    Report report = new Report(new PrintStream(System.out, true, UTF_8), Path.of("target/bench"));
    System.setOut(System.err);
    report.note(machine() + effort.pick(" Quick run: the figures are rough.", ""));
    List<String> broken = new ArrayList<>();
    for (String name : names.isEmpty() ? classes.keySet() : names) {
      try {
        Class.forName(classes.get(name))
            .asSubclass(Benchmark.class)
            .getDeclaredConstructor()
            .newInstance()
            .run(report, effort);
      } catch (Exception | AssertionError e) {
        e.printStackTrace();
        broken.add(name);
      }
    }
    System.err.printf("%nTargets missed: %d. Broken benchmarks: %s%n", report.missed(), broken);
    System.exit(broken.isEmpty() ? 0 : 1);
  }

  private static Map<String, String> benchmarkClasses() throws Exception {
    Map<String, String> classes = new TreeMap<>();
    Path folder = Path.of(Bench.class.getResource("Bench.class").toURI()).getParent();
    try (Stream<Path> files = Files.list(folder)) {
      files
          .map(file -> CLASS_FILE.matcher(file.getFileName().toString()))
          .filter(Matcher::matches)
          .map(matcher -> matcher.group(1))
          .forEach(
              stem ->
                  classes.put(
                      stem.replaceAll("(?<=.)(?=[A-Z])", "-").toLowerCase(Locale.ROOT),
                      Bench.class.getPackageName() + "." + stem + "Benchmark"));
    }
    return classes;
  }

  private static String machine() throws Exception {
    String processor =
        Files.readAllLines(Path.of("/proc/cpuinfo")).stream()
            .filter(line -> line.startsWith("model name"))
            .map(line -> line.substring(line.indexOf(':') + 1).strip())
            .findFirst()
            .orElse(System.getProperty("os.arch"));
    String nginx = Program.run(Path.of("."), List.of(Nginx.PROGRAM, "-v")).err();
    return "Measured on %d cores (%s), with %s and Java %d; load and servers share them."
        .formatted(
            Runtime.getRuntime().availableProcessors(),
            processor,
            nginx.substring(nginx.indexOf(':') + 1).strip(),
            Runtime.version().feature());
  }
}
