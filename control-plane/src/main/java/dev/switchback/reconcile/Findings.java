package dev.switchback.reconcile;

import dev.switchback.config.AmountUnit;
import dev.switchback.reconcile.Runs.Carried;
import dev.switchback.reconcile.Runs.Listed;
import dev.switchback.statement.Totals;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Stores what one comparison finds, and adds up what differs and what matches. */
final class Findings {
  private final StatementDay day;
  private final long runId;
  private final Runs runs;
  private final Breakdown breakdown = new Breakdown();
  private final Map<String, Totals> matched = new HashMap<>();
  private @Nullable String dueCurrency;
  private boolean isDueInSeveral;
  private boolean isAnyDue;

  Findings(StatementDay day, long runId, Runs runs) {
    this.day = day;
    this.runId = runId;
    this.runs = runs;
  }

  /** Each payment that the journal expects, before anything is stored. */
  void expect(Booking due) {
    isDueInSeveral |= isAnyDue && !Objects.equals(dueCurrency, due.currency());
    isAnyDue = true;
    dueCurrency = due.currency();
  }

  /**
   * That of amounts which name none. Minor units of no stated currency are compared as the
   * journal's, so where all of those are yen or dinar they must not be shown with two decimals.
   */
  @Nullable String currency() {
    boolean isTheJournals =
        day.currency() == null
            && day.config().notation().amountUnit() == AmountUnit.MINOR
            && !isDueInSeveral
            && day.isForeign(dueCurrency);
    return isTheJournals ? dueCurrency : day.currency();
  }

  void store(List<Difference> differences, List<Carried> carried, List<Listed> listed) {
    if (differences.isEmpty() && carried.isEmpty() && listed.isEmpty()) {
      return;
    }
    String currency = currency();
    List<Difference> named = differences.stream().map(one -> one.in(currency)).toList();
    runs.add(runId, named, carried, listed);
    named.forEach(breakdown::add);
  }

  void matchPayments(Tally tally) {
    if (tally.payments > 0) {
      match(day.currencyKey(tally.currency), new Totals(tally.paymentRows, 0, tally.paid, 0));
    }
  }

  void matchRefunds(Tally tally) {
    tally.refundRows.forEach(row -> match(day.currencyKey(row.currency()), Totals.NONE.plus(row)));
  }

  private void match(String currency, Totals rows) {
    matched.merge(currency, rows, Totals::plus);
  }

  Takings matched() {
    return Takings.of(day, matched, Map.of()).in(currency());
  }

  Breakdown breakdown() {
    return breakdown;
  }
}
