package dev.switchback.cli;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.switchback.config.Currencies;
import dev.switchback.files.Spreadsheet;
import dev.switchback.json.Json;
import dev.switchback.reconcile.Difference;
import dev.switchback.reconcile.Run;
import dev.switchback.reconcile.Runs;
import dev.switchback.reconcile.SqlRuns;
import dev.switchback.reconcile.Takings;
import dev.switchback.statement.Notation;
import java.io.PrintWriter;
import java.math.BigDecimal;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Help.Ansi;

/** Prints a run. Its differences are streamed, since there may be millions. */
record ReconcileReport(Runs.Stored stored, SqlRuns runs, PrintWriter out) {
  private static final int MOST_TABLE_ROWS = 200;

  /** The run's fields, and then a line for each difference. */
  void printJson() {
    String run = Json.write(stored.run());
    if (!stored.run().status().compared()) {
      out.println(run);
      return;
    }
    out.print(run.substring(0, run.length() - 1) + ",\"differences\":[");
    AtomicReference<String> separator = new AtomicReference<>("\n");
    runs.forEachDifferenceAsJson(stored.id(), one -> out.print(separator.getAndSet(",\n") + one));
    out.println("]}");
  }

  void printCsv() {
    Spreadsheet sheet =
        new Spreadsheet(
            out,
            "channel",
            "date",
            "kind",
            "order",
            "statement_amount",
            "journal_amount",
            "status",
            "key",
            "reference",
            "detail",
            "refund",
            "statement_currency",
            "journal_currency",
            "line");
    Run run = stored.run();
    runs.forEachDifference(
        stored.id(),
        one ->
            sheet.row(
                run.channel(),
                run.date(),
                one.kind(),
                one.order(),
                one.statementAmount(),
                one.journalAmount(),
                one.status(),
                one.key(),
                one.reference(),
                one.detail(),
                one.refund(),
                one.statementCurrency(),
                one.journalCurrency(),
                one.line()));
  }

  void printTable(Notation notation, Ansi ansi) {
    Run run = stored.run();
    out.printf("%s, %s: %s%n", run.channel(), run.date(), verdict(run));
    printTakings(requireNonNull(run.statement()), notation);
    if (run.settled() > 0) {
      out.println("Settled as SUCCEEDED: " + run.settled() + ".");
    }
    if (run.settledRefunds() > 0) {
      out.println("Refunds settled as SUCCEEDED: " + run.settledRefunds() + ".");
    }
    if (run.detail() != null) {
      out.println(Table.plain("Note: " + run.detail()));
    }
    if (run.accepted() != null) {
      out.println(
          Table.plain("Accepted by " + run.accepted().by() + ": " + run.accepted().reason()));
    }
    if (run.differenceCount() > 0) {
      printDifferences(notation.minorDigits(), ansi);
    }
  }

  /** A line for each currency. The one that the settings give is named only beside others. */
  private void printTakings(Takings takings, Notation notation) {
    List<Takings> others = requireNonNullElse(takings.otherCurrencies(), List.of());
    String currency = takings.currency();
    boolean isEvident = others.isEmpty() && currency != null && notation.isIn(currency);
    printSums(takings, isEvident ? null : currency, notation.minorDigits());
    others.forEach(other -> printSums(other, other.currency(), notation.minorDigits()));
  }

  private void printSums(Takings sums, @Nullable String currency, int minorDigits) {
    out.printf(
        "Payments: %d, for %s. Refunds: %d, for %s.%s%n",
        sums.payments(),
        money(sums.paidTotal(), currency, minorDigits),
        sums.refunds(),
        money(sums.refundedTotal(), currency, minorDigits),
        sums.feeTotal() == null
            ? ""
            : " Fees: " + money(sums.feeTotal(), currency, minorDigits) + ".");
  }

  private void printDifferences(int minorDigits, Ansi ansi) {
    Table table = new Table("KIND", "ORDER", "STATEMENT", "JOURNAL", "STATUS", "DETAIL");
    runs.forEachDifference(
        stored.id(),
        MOST_TABLE_ROWS,
        one ->
            table.row(
                new Table.Cell(one.kind().name(), "red"),
                one.order().isEmpty() ? null : one.order(),
                money(one.statementAmount(), one.statementCurrency(), minorDigits),
                money(one.journalAmount(), journalCurrency(one), minorDigits),
                one.status(),
                detail(one)));
    out.println();
    table.print(out, ansi);
    long more = stored.run().differenceCount() - MOST_TABLE_ROWS;
    if (more > 0) {
      out.println("and " + more + " more; --stored with --csv or --json prints all");
    }
  }

  /** A refund or a line is named here, so that the table has the same columns on every day. */
  private static @Nullable String detail(Difference one) {
    if (one.refund() == null && one.line() == null) {
      return one.detail();
    }
    String subject = one.refund() != null ? "refund " + one.refund() : "line " + one.line();
    return subject + (one.detail() == null ? "" : ": " + one.detail());
  }

  private static String verdict(Run run) {
    if (run.differenceCount() > 0) {
      return run.differenceCount() + (run.differenceCount() == 1 ? " difference" : " differences");
    }
    return run.status() == Run.Status.NO_TRADES ? "no trades" : "no differences";
  }

  /** An attempt that names none is compared as if it were in the row's. */
  private static @Nullable String journalCurrency(Difference one) {
    return one.journalCurrency() != null ? one.journalCurrency() : one.statementCurrency();
  }

  private static String money(@Nullable Long minor, @Nullable String currency, int minorDigits) {
    if (minor == null) {
      return "-";
    }
    return currency == null
        ? BigDecimal.valueOf(minor, minorDigits).toPlainString()
        : BigDecimal.valueOf(minor, Currencies.exponent(currency)).toPlainString() + " " + currency;
  }
}
