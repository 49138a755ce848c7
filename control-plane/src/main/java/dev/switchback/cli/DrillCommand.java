package dev.switchback.cli;

import dev.switchback.Refusal;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.net.MalformedURLException;
import java.net.URISyntaxException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.ServiceLoader;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;

@Command(
    name = "drill",
    description = {
      "Pay and refund through a seeded schedule of faults, then audit; exit 1 on a breach.",
      "It starts a system of its own on loopback, and reads no configuration."
    },
    footer = {
      "",
      "Examples:",
      "  switchback drill",
      "  switchback drill --seed 7 --duration 2m --rate 500",
      "  switchback drill --cashier --cluster --duration 5m",
      "  switchback drill --observe    # without the guard it must fail"
    })
public final class DrillCommand extends JsonCommand {
  /** The drill itself, which is in a jar of its own so that a gateway need not carry it. */
  public interface Runner {
    /** A row for each fault: its start, its length and its title. */
    List<List<String>> schedule(Plan plan);

    Findings run(Plan plan, Writer page, Consumer<String> progress) throws IOException;
  }

  /**
   * What a drill is asked to do.
   *
   * @param rate new orders a second
   * @param observe runs the guard in observe mode, in which the audit must find double charges
   * @param cluster runs on a Redis Cluster, in place of Redis under Sentinel
   * @param cashier guards the service that knows nothing of Switchback, in place of the shop
   * @param release the jar that the nodes run until they are upgraded, during the drill
   */
  public record Plan(
      long seed,
      Duration length,
      int rate,
      boolean observe,
      boolean cluster,
      boolean cashier,
      @Nullable Path release) {}

  /**
   * What a drill found.
   *
   * @param whole what {@code --json} prints
   * @param faults a row for each: its start, its title, the reaction and the payments affected
   * @param logs the folder that is kept after a breach
   */
  public record Findings(
      Object whole,
      List<List<String>> faults,
      List<Promise> promises,
      String summary,
      @Nullable String logs) {}

  public record Promise(String text, @Nullable String breach) {}

  private static final String JAR = "switchback-drill.jar";
  private static final Duration SHORTEST = Duration.ofSeconds(10);
  private static final Duration LONGEST = Duration.ofHours(1);
  private static final int MOST_ORDERS = 500_000;

  @Option(names = "--seed", paramLabel = "N", description = "Picks the faults (default: 1).")
  private long seed = 1;

  @Option(names = "--duration", paramLabel = "TIME", description = "Of the paying (default: 1m).")
  private Duration length = Duration.ofMinutes(1);

  @Option(names = "--rate", paramLabel = "N", description = "Orders a second (default: 100).")
  private int rate = 100;

  @Option(names = "--observe", description = "Put the guard in observe mode.")
  private boolean observe;

  @Option(names = "--cluster", description = "Run on a Redis Cluster, and break its shards.")
  private boolean cluster;

  @Option(names = "--cashier", description = "Guard a service whose clients send no keys.")
  private boolean cashier;

  @Option(
      names = "--upgrade-from",
      paramLabel = "JAR",
      description = "Begin on the first release's switchback.jar, and upgrade under load.")
  private @Nullable Path release;

  @Option(names = "--report", paramLabel = "FILE", description = "Default: drill-report.html.")
  private Path report = Path.of("drill-report.html");

  @Option(names = "--schedule", description = "Only print the seed's faults.")
  private boolean onlySchedule;

  @Override
  public Integer call() throws MalformedURLException, URISyntaxException {
    if (length.compareTo(SHORTEST) < 0 || length.compareTo(LONGEST) > 0) {
      throw usageError("--duration must be from 10s to 1h");
    }
    if (rate < 1 || rate * length.toSeconds() > MOST_ORDERS) {
      throw usageError("--rate must be 1 or more, and give at most " + MOST_ORDERS + " orders");
    }
    if (release != null && !Files.isRegularFile(release)) {
      throw usageError("--upgrade-from: " + release + " is no file");
    }
    if (release != null && (observe || cluster || cashier || length.toMinutes() < 1)) {
      throw usageError(
          "--upgrade-from needs 1m or more, and cannot go with --observe, --cluster or --cashier");
    }
    Plan plan = new Plan(seed, length, rate, observe, cluster, cashier, release);
    Runner drill = findRunner();
    if (onlySchedule) {
      print(table(drill.schedule(plan), "AT", "FOR", "FAULT"));
      return ExitCode.OK;
    }
    Findings findings;
    try (Writer page = openReport()) {
      findings = drill.run(plan, page, err()::println);
    } catch (IOException | UncheckedIOException e) {
      throw new Refusal("the drill could not write its files: " + e.getMessage(), e);
    }
    print(findings.whole(), () -> print(findings));
    boolean passed = findings.promises().stream().allMatch(promise -> promise.breach() == null);
    return passed ? ExitCode.OK : ExitCode.SOFTWARE;
  }

  /** The drill's jar is beside this one or, in a checkout, where Maven builds it. */
  private static Runner findRunner() throws MalformedURLException, URISyntaxException {
    Path own = Path.of(Runner.class.getProtectionDomain().getCodeSource().getLocation().toURI());
    Path jar = own.resolveSibling(JAR);
    if (!Files.exists(jar) && jar.endsWith("control-plane/target/" + JAR)) {
      jar = own.resolveSibling("../../drill/target/" + JAR).normalize();
    }
    String missing =
        "the drill needs %s, which is built and shipped with switchback.jar".formatted(jar);
    ClassLoader loader =
        new URLClassLoader(new URL[] {jar.toUri().toURL()}, Runner.class.getClassLoader());
    return ServiceLoader.load(Runner.class, loader)
        .findFirst()
        .orElseThrow(() -> new Refusal(missing));
  }

  private Writer openReport() {
    try {
      return Files.newBufferedWriter(report);
    } catch (IOException e) {
      throw new Refusal(report + " cannot be written: " + e, e);
    }
  }

  private static Table table(List<List<String>> rows, String... headers) {
    Table table = new Table(headers);
    rows.forEach(row -> table.row(row.toArray()));
    return table;
  }

  private void print(Findings result) {
    Table faults = table(result.faults(), "AT", "FAULT", "REACTION", "PAYMENTS AFFECTED");
    Table audit = new Table("PROMISE", "RESULT");
    for (Promise promise : result.promises()) {
      String breach = promise.breach();
      audit.row(
          promise.text(),
          breach == null ? new Table.Cell("kept", "green") : new Table.Cell(breach, "bold,red"));
    }
    for (Table table : List.of(faults, audit)) {
      out().println();
      print(table);
    }
    out().printf("%n%s The report is %s.%n", result.summary(), report);
    if (result.logs() != null) {
      out().println("The logs and data are kept in " + result.logs());
    }
  }
}
