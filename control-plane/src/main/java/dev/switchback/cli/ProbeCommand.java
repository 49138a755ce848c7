package dev.switchback.cli;

import dev.switchback.Refusal;
import dev.switchback.health.probe.ProbeResult;
import dev.switchback.health.probe.ProbeRun;
import dev.switchback.health.probe.ProbeStatus;
import dev.switchback.health.probe.ProbesConfig;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "probe",
    description = {
      "Run a channel's probes now, from this machine.",
      "Needs no daemon and changes no state. Exits 1 unless every probe passes."
    },
    footer = {
      "%nExamples:",
      "  switchback probe wechat",
      "  switchback probe bank --no-trade --json"
    })
final class ProbeCommand extends JsonCommand {
  @Parameters(paramLabel = "NAME", description = "The channel.")
  private String name;

  @Option(names = "--no-trade", description = "Leave out the trade probe, which creates an order.")
  private boolean noTrade;

  private record Report(String channel, boolean passed, List<Line> probes) {}

  private record Line(String type, String result, @Nullable Long latencyMs, String detail) {
    static Line of(ProbeRun.Step step) {
      ProbeResult result = step.result();
      return result == null
          ? new Line(step.type().label(), "skipped", null, "an earlier probe failed")
          : new Line(
              step.type().label(),
              result.outcome().label(),
              result.latency().toMillis(),
              result.describe());
    }

    boolean hasPassed() {
      return result.equals(ProbeStatus.PASSED.label());
    }
  }

  @Override
  public Integer call() {
    ProbesConfig probes = Objects.requireNonNull(config().probes().get(knownChannel(name)));
    List<Line> lines = config().probeRun().of(probes, !noTrade).stream().map(Line::of).toList();
    if (lines.isEmpty()) {
      throw new Refusal(name + " has no probes to run; see channels." + name + ".probes");
    }
    Report report = new Report(name, lines.stream().allMatch(Line::hasPassed), lines);
    print(report, () -> print(table(lines)));
    return report.passed() ? 0 : 1;
  }

  private static Table table(List<Line> lines) {
    Table table = new Table("PROBE", "RESULT", "TIME", "DETAIL");
    for (Line line : lines) {
      table.row(
          line.type(),
          new Table.Cell(line.result(), line.hasPassed() ? "green" : "red"),
          line.latencyMs() == null ? null : line.latencyMs() + " ms",
          line.detail());
    }
    return table;
  }
}
