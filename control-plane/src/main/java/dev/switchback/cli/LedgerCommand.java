package dev.switchback.cli;

import dev.switchback.Refusal;
import dev.switchback.json.Json;
import dev.switchback.ledger.SqlAccounts;
import dev.switchback.ledger.SqlAudit;
import dev.switchback.sql.Database;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "ledger",
    description = "Look into the ledger, and prove it. Works with the daemon down.",
    subcommands = {
      LedgerCommand.Balance.class,
      LedgerCommand.Entries.class,
      LedgerCommand.Verify.class
    },
    footer = {
      "",
      "Examples:",
      "  switchback ledger balance user:42:points",
      "  switchback ledger entries user:42:points --limit 10",
      "  switchback ledger verify"
    })
final class LedgerCommand {
  private abstract static class Reading extends ConfiguredCommand {
    @Option(names = "--json", description = "Print JSON, with amounts in minor units.")
    boolean json;

    @Override
    public Integer call() {
      if (!config().ledger().enabled()) {
        throw new Refusal("the ledger is off; set ledger.enabled to true in " + configFile());
      }
      try (Database database = new Database(config().database())) {
        return read(database);
      }
    }

    abstract int read(Database database);

    void print(Object document, Table table) {
      if (json) {
        out().println(Json.pretty(document));
      } else {
        print(table);
      }
    }
  }

  @Command(name = "balance", description = "An account's balance, and how much of it is held.")
  static final class Balance extends Reading {
    @Parameters(paramLabel = "ACCOUNT")
    private String id;

    @Override
    int read(Database database) {
      SqlAccounts.Balance found = new SqlAccounts(database).balance(id);
      print(found, LedgerTables.balance(found));
      return ExitCode.OK;
    }
  }

  @Command(name = "entries", description = "An account's entries, newest first.")
  static final class Entries extends Reading {
    private static final int MAX_LIMIT = 100_000;

    @Parameters(paramLabel = "ACCOUNT")
    private String id;

    @Option(names = "--limit", paramLabel = "N", description = "How many (default: 50).")
    private int limit = 50;

    @Option(names = "--before", paramLabel = "ENTRY", description = "Only those before this one.")
    private long before = Long.MAX_VALUE;

    @Override
    int read(Database database) {
      if (limit < 1 || limit > MAX_LIMIT) {
        throw usageError("--limit must be from 1 to " + MAX_LIMIT);
      }
      SqlAccounts accounts = new SqlAccounts(database);
      List<SqlAccounts.Entry> found = accounts.entries(id, before, limit + 1);
      List<SqlAccounts.Entry> shown = found.subList(0, Math.min(limit, found.size()));
      print(Map.of("entries", shown), LedgerTables.entries(shown, accounts.balance(id).currency()));
      if (found.size() > limit && !json) {
        out().println("for older entries, add --before " + shown.get(limit - 1).id());
      }
      return ExitCode.OK;
    }
  }

  @Command(
      name = "verify",
      description = "Prove that entries sum to zero and match the balances; exit 1 if not.")
  static final class Verify extends Reading {
    @Override
    int read(Database database) {
      SqlAudit.Result result = SqlAudit.verify(database);
      Table table = new Table("RESULT", "DETAIL");
      result.faults().forEach(fault -> table.row(new Table.Cell("fault", "bold,red"), fault));
      result.unposted().forEach(hold -> table.row(new Table.Cell("warning", "yellow"), hold));
      if (result.faults().isEmpty()) {
        table.row(
            new Table.Cell("ok", "green"),
            "%d entries sum to zero and match the balances of %d accounts"
                .formatted(result.entries(), result.accounts()));
      }
      print(result, table);
      if (!result.faults().isEmpty() && !json) {
        out().println("the amounts are as stored, in minor units");
      }
      return result.faults().isEmpty() ? ExitCode.OK : ExitCode.SOFTWARE;
    }
  }
}
