package dev.switchback.reconcile;

import dev.switchback.Refusal;
import dev.switchback.statement.Oddity;
import dev.switchback.statement.Row;
import dev.switchback.statement.StatementReader;
import dev.switchback.statement.Totals;
import dev.switchback.statement.file.StatementFile;
import java.util.HashMap;
import java.util.Map;
import java.util.function.DoubleConsumer;

/** Reads one statement into the scratch folder, and adds up each of its currencies. */
final class Reading {
  /** Whether it lists payments, or refunds, tells if the absence of one means anything. */
  record Result(Takings takings, boolean hasRows, boolean listsPayments, boolean listsRefunds) {
    static Result noTrades(StatementDay day) {
      return new Result(Takings.of(day, Map.of(), Map.of()), false, true, true);
    }
  }

  private final StatementDay day;
  private final Placing placing;
  private final OddRows oddRows;
  private final Map<String, Totals> byCurrency = new HashMap<>();
  private long datedRows;
  private long rowsOfTheDay;

  Reading(StatementDay day, Placing placing, OddRows oddRows) {
    this.day = day;
    this.placing = placing;
    this.oddRows = oddRows;
  }

  Result read(Statement statement, DoubleConsumer progress) {
    StatementReader.Summary summary =
        StatementFile.read(
            statement.file(), statement.name(), day.config(), this::add, this::addOdd, progress);
    if (2 * rowsOfTheDay < datedRows) {
      throw new Refusal(
          "%s: most of its payments are not dated %s in %s; check the date and statement.time_zone"
              .formatted(statement.name(), day.date(), day.config().timeZone()));
    }
    placing.finish();
    return new Result(
        Takings.of(day, byCurrency, summary.fees()),
        !byCurrency.isEmpty(),
        summary.listsPayments(),
        summary.listsRefunds());
  }

  private void add(Row row) {
    placing.add(row);
    String currency = day.currencyKey(row.currency());
    byCurrency.put(currency, byCurrency.getOrDefault(currency, Totals.NONE).plus(row));
    // A refund's row may carry the time of its payment.
    if (row.time() != null && !row.refund()) {
      datedRows++;
      rowsOfTheDay += day.mayList(row.time()) ? 1 : 0;
    }
  }

  private void addOdd(Oddity oddity) {
    oddRows.add(oddity);
    if (!oddity.order().isEmpty()) {
      placing.addOdd(oddity.order());
    }
  }
}
