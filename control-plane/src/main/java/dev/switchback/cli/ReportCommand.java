package dev.switchback.cli;

import com.fasterxml.jackson.databind.JsonNode;
import dev.switchback.incident.Incident;
import dev.switchback.json.Json;
import dev.switchback.report.ApprovalGain;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "report",
    description = "Show what each channel took, and what each incident cost. Default: today.",
    footer = {
      "",
      "Examples:",
      "  switchback report",
      "  switchback report --from 2026-12-01 --to 2026-12-31 --csv > december.csv",
      "  switchback report --from 2026-12-01 --to 2026-12-31 --csv --incidents > incidents.csv"
    })
final class ReportCommand extends JsonCommand {
  @Mixin private DayOptions days;

  @Option(names = "--csv", description = "Print CSV: a row for each channel, day and currency.")
  private boolean csv;

  @Option(names = "--incidents", description = "With --csv: the incidents instead.")
  private boolean incidents;

  @Override
  public Integer call() {
    if (json && csv) {
      throw usageError("give --json or --csv, not both");
    }
    if (incidents && !csv) {
      throw usageError("--incidents goes with --csv; the other forms always show them");
    }
    ApiClient daemon = ApiClient.daemon(config());
    Query query = days.addTo(new Query("/v1/report"));
    if (csv) {
      daemon
          .download(
              query.with("format", "csv").with("incidents", incidents).toString(), out()::print)
          .ifPresent(this::warn);
      requireWholeOutput();
    } else {
      JsonNode report = daemon.get(query.toString());
      print(report, () -> print(report));
    }
    return ExitCode.OK;
  }

  private void print(JsonNode report) {
    new ReportTables(report, out(), ansi()).print();
    new ReportGains(out(), ansi())
        .print(
            list(report, "approval_gain", ApprovalGain.class),
            list(report, "unshifted_routes", String.class));
    new ReportIncidents(days.zone(), out()).print(list(report, "incidents", Incident.class));
    PaymentText.freshness(report).forEach(note -> out().printf("%n%s%n", note));
  }

  private static <T> List<T> list(JsonNode report, String field, Class<T> type) {
    return report
        .path(field)
        .valueStream()
        .map(one -> Json.MAPPER.convertValue(one, type))
        .toList();
  }
}
