package dev.switchback.cli;

import dev.switchback.Refusal;
import dev.switchback.config.ProviderConfig;
import dev.switchback.provider.Providers;
import dev.switchback.reconcile.Reconciler;
import dev.switchback.reconcile.Run;
import dev.switchback.reconcile.Runs;
import dev.switchback.reconcile.SqlBookings;
import dev.switchback.reconcile.SqlDifferences;
import dev.switchback.reconcile.SqlRuns;
import dev.switchback.reconcile.StatementDay;
import dev.switchback.reconcile.StatementSource;
import dev.switchback.sql.Database;
import dev.switchback.statement.StatementConfig;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.time.LocalDate;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;

@Command(
    name = "reconcile",
    description =
        "Hold a day's statement against the journal; exit 3 on differences. Works with the daemon down.",
    footer = {
      "",
      "Examples:",
      "  switchback reconcile --channel wechat --date 2026-12-25",
      "  switchback reconcile --channel bank --date 2026-12-25 --file bill.csv --csv",
      "  switchback reconcile --channel bank --date 2026-12-25 --accept 'refunded'"
    })
final class ReconcileCommand extends JsonCommand {
  private static final int DIFFERENCES = 3;

  @Option(
      names = "--channel",
      paramLabel = "NAME",
      required = true,
      description = "Whose statement.")
  private String channel;

  @Option(
      names = "--date",
      paramLabel = "DAY",
      required = true,
      description = "The day of the trades, in the channel's zone.")
  private LocalDate date;

  @Option(
      names = "--file",
      paramLabel = "FILE",
      description = "Read this, instead of asking the folder or the provider.")
  private @Nullable Path file;

  @Option(
      names = "--charset",
      paramLabel = "NAME",
      description = "The file's encoding, if it is not statement.charset.")
  private @Nullable Charset charset;

  @Option(names = "--stored", description = "Show the day's last run instead of making one.")
  private boolean stored;

  @Option(
      names = "--accept",
      paramLabel = "REASON",
      description = "Accept the last run's differences, which ends their alert.")
  private @Nullable String reason;

  @Option(names = "--csv", description = "Print the differences as CSV.")
  private boolean csv;

  @Override
  public Integer call() {
    StatementDay day = day();
    try (Database database = new Database(config().database())) {
      SqlRuns runs = new SqlRuns(database);
      Runs.Stored result =
          stored || reason != null ? lastRun(runs).under(day) : newRun(day, database, runs);
      Run run = result.run();
      ReconcileReport report = new ReconcileReport(run, SqlDifferences.of(database, result), out());
      if (json) {
        report.printJson();
      }
      if (!run.status().compared()) {
        throw new Refusal(run.cause());
      }
      if (csv) {
        report.printCsv();
        requireWholeOutput();
        if (run.detail() != null) {
          warn(run.detail());
        }
      } else if (!json) {
        report.printTable(day.config().notation(), ansi());
      }
      return run.openDifferences() > 0 ? DIFFERENCES : ExitCode.OK;
    }
  }

  private StatementDay day() {
    if (json && csv) {
      throw usageError("give --json or --csv, not both");
    }
    if (file != null && (stored || reason != null)) {
      throw usageError("--stored and --accept are about the last run, and take no --file");
    }
    if (reason != null && reason.isBlank()) {
      throw usageError("--accept needs a reason");
    }
    StatementConfig statement = config().statements().get(knownChannel(channel));
    if (statement == null) {
      throw usageError("set channels.%s.statement.format in %s".formatted(channel, configFile()));
    }
    return new StatementDay(channel, date, statement, config().forReconciling()).readAs(charset);
  }

  private Runs.Stored lastRun(SqlRuns runs) {
    Runs.Stored last =
        runs.find(channel, date)
            .orElseThrow(() -> new Refusal("%s has no run for %s".formatted(channel, date)));
    if (reason == null) {
      return last;
    }
    return runs.accept(last, new Run.Acceptance(actor(), Instant.now(), reason));
  }

  private Runs.Stored newRun(StatementDay day, Database database, SqlRuns runs) {
    StatementSource source = file == null ? dailySource(day) : StatementSource.file(file);
    try (LazyStateMachine stateMachine = new LazyStateMachine(config().redis(), database);
        ProgressBar progress = new ProgressBar(err(), ansi().enabled())) {
      return new Reconciler(
              new SqlBookings(database),
              runs,
              news -> stateMachine.apply(news.by(actor())),
              Clock.systemUTC())
          .reconcile(day, source, progress::show);
    }
  }

  private StatementSource dailySource(StatementDay day) {
    ProviderConfig account = config().providers().get(channel);
    return StatementSource.daily(
            day.config(), account == null ? null : Providers.connect(account, Clock.systemUTC()))
        .orElseThrow(
            () -> usageError(channel + " has no provider and no statement.folder; give --file"));
  }
}
