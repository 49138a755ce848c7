package dev.switchback.cli;

import dev.switchback.Refusal;
import dev.switchback.sql.DatabaseConfig;
import dev.switchback.sql.PostgresUrl;
import dev.switchback.sql.copy.JournalCopy;
import java.util.Locale;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;

@Command(
    name = "copy",
    description =
        "Copy the SQLite journal, with every table, to an empty PostgreSQL, and verify it.",
    footer = {
      "",
      "Stop the daemon first. The SQLite file keeps its content, and a copy that fails leaves",
      "the target empty. What the URL lacks of the login is taken from database.user and",
      "database.password, or else the password from ~/.pgpass.",
      "",
      "Example:",
      "  switchback journal copy --to 'jdbc:postgresql://db/switchback?user=switchback'"
    })
final class JournalCopyCommand extends ConfiguredCommand {
  @Option(names = "--to", required = true, paramLabel = "JDBC_URL", description = "The target.")
  private String to;

  @Override
  public Integer call() {
    DatabaseConfig source = config().database();
    DatabaseConfig target = target(source);
    if (!source.isSqlite()) {
      throw new Refusal(
          "database.url in %s must still name the SQLite journal, but is %s"
              .formatted(configFile(), source));
    }
    long rows =
        JournalCopy.run(
            source,
            target,
            (table, count) -> out().printf(Locale.ROOT, "%,13d  %s%n", count, table).flush());
    out().printf(Locale.ROOT, "Copied and verified %,d rows in %s.%n", rows, target);
    out().printf("Set database.url in %s to it before you start the daemon.%n", configFile());
    return ExitCode.OK;
  }

  private DatabaseConfig target(DatabaseConfig source) {
    try {
      return new DatabaseConfig(PostgresUrl.checked(to), source.user(), source.password());
    } catch (IllegalArgumentException e) {
      throw usageError("--to: " + e.getMessage());
    }
  }
}
