package dev.switchback.cli;

import dev.switchback.Refusal;
import dev.switchback.drill.Audit;
import dev.switchback.drill.Drill;
import dev.switchback.drill.Impact;
import dev.switchback.drill.Plan;
import dev.switchback.json.Json;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;

@Command(
    name = "drill",
    description = {
      "Pay through a seeded schedule of faults, then audit the result; exit 1 on a breach.",
      "It starts a system of its own on loopback, and reads no configuration."
    },
    footer = {
      "",
      "Examples:",
      "  switchback drill",
      "  switchback drill --seed 7 --duration 2m --rate 500",
      "  switchback drill --observe    # without the guard it must fail"
    })
final class DrillCommand extends ConfiguredCommand {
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

  @Option(names = "--report", paramLabel = "FILE", description = "Default: drill-report.html.")
  private Path report = Path.of("drill-report.html");

  @Option(names = "--schedule", description = "Only print the seed's faults.")
  private boolean onlySchedule;

  @Option(names = "--json", description = "Print the result as JSON.")
  private boolean json;

  @Override
  public Integer call() {
    if (length.compareTo(SHORTEST) < 0 || length.compareTo(LONGEST) > 0) {
      throw usageError("--duration must be from 10s to 1h");
    }
    if (rate < 1 || rate * length.toSeconds() > MOST_ORDERS) {
      throw usageError("--rate must be 1 or more, and give at most " + MOST_ORDERS + " orders");
    }
    Drill drill = new Drill(new Plan(seed, length, rate, observe), Main.class, err()::println);
    if (onlySchedule) {
      Table table = new Table("AT", "FOR", "FAULT");
      drill
          .schedule()
          .forEach(
              fault -> table.row(fault.startMs() + " ms", fault.lengthMs() + " ms", fault.title()));
      table.print(out(), ansi());
      return ExitCode.OK;
    }
    Drill.Result result;
    try (Writer page = openReport()) {
      result = drill.run(page);
    } catch (IOException e) {
      throw new Refusal("the drill could not write its files: " + e.getMessage(), e);
    }
    if (json) {
      out().println(Json.pretty(result));
    } else {
      print(result);
    }
    return result.passed() ? ExitCode.OK : ExitCode.SOFTWARE;
  }

  private Writer openReport() {
    try {
      return Files.newBufferedWriter(report);
    } catch (IOException e) {
      throw new Refusal(report + " cannot be written: " + e, e);
    }
  }

  private void print(Drill.Result result) {
    Table faults = new Table("AT", "FAULT", "REACTION", "PAYMENTS AFFECTED");
    for (Impact impact : result.impacts()) {
      faults.row(
          "%.1f s".formatted(impact.fault().startMs() / 1000.0),
          impact.fault().title(),
          impact.reaction(),
          impact.affected());
    }
    Table audit = new Table("PROMISE", "RESULT");
    for (Audit.Check check : result.checks()) {
      List<String> cases = check.cases();
      audit.row(
          check.promise(),
          cases.isEmpty()
              ? new Table.Cell("kept", "green")
              : new Table.Cell(
                  cases.size() + " " + check.breach() + ", such as " + cases.get(0), "bold,red"));
    }
    for (Table table : List.of(faults, audit)) {
      out().println();
      table.print(out(), ansi());
    }
    out().printf("%n%s The report is %s.%n", result.summary(), report);
    if (result.logs() != null) {
      out().println("The logs and data are kept in " + result.logs());
    }
  }
}
