package dev.switchback.cli;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.switchback.config.Money;
import dev.switchback.json.Json;
import dev.switchback.reconcile.Difference;
import dev.switchback.reconcile.DifferenceSheet;
import dev.switchback.reconcile.Run;
import dev.switchback.reconcile.SqlDifferences;
import dev.switchback.reconcile.Takings;
import dev.switchback.statement.Notation;
import java.io.PrintWriter;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Help.Ansi;

/** Prints a run. Its differences are streamed, since there may be millions. */
record ReconcileReport(Run run, SqlDifferences differences, PrintWriter out) {
  private static final int MOST_TABLE_ROWS = 200;

  /** The run's fields, and then a line for each difference. */
  void printJson() {
    String fields = Json.write(run);
    if (!run.status().compared()) {
      out.println(fields);
      return;
    }
    out.print(fields.substring(0, fields.length() - 1) + ",\"differences\":[");
    AtomicReference<String> separator = new AtomicReference<>("\n");
    differences.forEachAsJson(one -> out.print(separator.getAndSet(",\n") + one));
    out.println("]}");
  }

  void printCsv() {
    differences.forEach(new DifferenceSheet(run, out)::add);
  }

  void printTable(Notation notation, Ansi ansi) {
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
    if (run.failedRetry() != null) {
      out.println(Table.plain("A later try failed: " + run.failedRetry().cause()));
    }
    if (run.accepted() != null) {
      out.println(
          Table.plain("Accepted by " + run.accepted().by() + ": " + run.accepted().reason()));
    }
    if (run.differenceCount() > 0) {
      printDifferences(notation, ansi);
    }
  }

  /** A line for each currency. The one that the settings give is named only beside others. */
  private void printTakings(Takings takings, Notation notation) {
    List<Takings> others = requireNonNullElse(takings.otherCurrencies(), List.of());
    String currency = takings.currency();
    boolean isEvident = others.isEmpty() && currency != null && notation.isIn(currency);
    printSums(takings, isEvident);
    others.forEach(other -> printSums(other, false));
  }

  private void printSums(Takings sums, boolean isEvident) {
    String currency = sums.currency();
    out.printf(
        "Payments: %d, for %s. Refunds: %d, for %s.%s%n",
        sums.payments(),
        money(sums.paidTotal(), currency, isEvident),
        sums.refunds(),
        money(sums.refundedTotal(), currency, isEvident),
        sums.feeTotal() == null
            ? ""
            : " Fees: " + money(sums.feeTotal(), currency, isEvident) + ".");
  }

  private void printDifferences(Notation notation, Ansi ansi) {
    Table table = new Table("KIND", "ORDER", "STATEMENT", "JOURNAL", "STATUS", "DETAIL");
    for (Difference one : differences.first(MOST_TABLE_ROWS)) {
      boolean isEvident =
          Stream.of(one.statementCurrency(), one.journalCurrency())
              .filter(Objects::nonNull)
              .allMatch(notation::isIn);
      table.row(
          new Table.Cell(one.kind().name(), "red"),
          one.order().isEmpty() ? null : one.order(),
          money(one.statementAmount(), one.statementCurrency(), isEvident),
          money(one.journalAmount(), one.journalCurrency(), isEvident),
          one.status(),
          detail(one));
    }
    out.println();
    table.print(out, ansi);
    long more = run.differenceCount() - MOST_TABLE_ROWS;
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

  private static String money(@Nullable Long minor, @Nullable String currency, boolean isEvident) {
    if (minor == null) {
      return "-";
    }
    return isEvident ? Money.major(minor, currency).toPlainString() : Money.text(minor, currency);
  }
}
