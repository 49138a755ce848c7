package dev.switchback.cli;

import dev.switchback.config.Finding;
import dev.switchback.daemon.Checks;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;

@Command(
    name = "check",
    description = {
      "Validate the configuration, and warn of set-ups that will cause trouble.",
      "Exits 2 for a mistake in the file, and 1 when a check fails."
    },
    footer = {"", "Examples:", "  switchback check -c new.yml", "  switchback check --live"})
final class CheckCommand extends JsonCommand {
  @Option(names = "--live", description = "Also try Redis, the database, backends and probes.")
  private boolean live;

  @Override
  public Integer call() {
    List<Finding> findings = Checks.run(config(), live);
    Table table = new Table("RESULT", "CHECK", "DETAIL");
    findings.forEach(finding -> table.row(cell(finding), finding.subject(), finding.text()));
    print(Map.of("findings", findings), () -> print(table));
    boolean failed = findings.stream().anyMatch(found -> found.level() == Finding.Level.FAILURE);
    return failed ? ExitCode.SOFTWARE : ExitCode.OK;
  }

  private static Table.Cell cell(Finding finding) {
    String style =
        switch (finding.level()) {
          case OK -> "green";
          case WARNING -> "yellow";
          case FAILURE -> "bold,red";
        };
    return new Table.Cell(finding.level().name().toLowerCase(Locale.ROOT), style);
  }
}
