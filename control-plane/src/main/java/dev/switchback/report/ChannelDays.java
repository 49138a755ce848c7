package dev.switchback.report;

import static java.util.Objects.requireNonNullElse;

import dev.switchback.reconcile.Run;
import dev.switchback.reconcile.Takings;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * One channel's figures for each day of a period.
 *
 * @param statementZone where the days of its fees begin; absent if it has no statement settings
 */
record ChannelDays(
    String name, @Nullable ZoneId statementZone, SortedMap<LocalDate, Figures> days) {

  static ChannelDays empty(String name, @Nullable ZoneId statementZone, Period period) {
    SortedMap<LocalDate, Figures> days = new TreeMap<>();
    period.days().forEach(day -> days.put(day, new Figures()));
    return new ChannelDays(name, statementZone, days);
  }

  Figures on(LocalDate day) {
    return days.computeIfAbsent(day, none -> new Figures());
  }

  Figures total() {
    Figures total = new Figures();
    days.values().forEach(total::addAll);
    return total;
  }

  /** Where providers alone name currencies, only some attempts have one. */
  void nameItsOnlyCurrency() {
    List<String> named = new ArrayList<>(total().currencies());
    named.remove(Figures.NO_CURRENCY);
    if (named.size() == 1) {
      days.values().forEach(day -> day.nameUnnamed(named.get(0)));
    }
  }

  /** A statement of half a day, or of refunds alone, would pass for a day with low fees. */
  void addFees(Run run) {
    Takings statement = run.statement();
    if (statement == null || !run.listsAllPayments()) {
      return;
    }
    List<Takings> currencies = new ArrayList<>(List.of(statement));
    currencies.addAll(requireNonNullElse(statement.otherCurrencies(), List.of()));
    currencies.removeIf(one -> one.feeTotal() == null && run.status() != Run.Status.NO_TRADES);
    Figures day = on(run.date());
    currencies.forEach(
        one -> day.add(one.currency(), Figure.FEE_TOTAL, requireNonNullElse(one.feeTotal(), 0L)));
    if (!currencies.isEmpty()) {
      day.add(currencies.get(0).currency(), Figure.FEE_DAYS, 1);
    }
  }
}
