package dev.switchback.reconcile;

import dev.switchback.statement.Totals;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * What a statement's rows of one currency add up to, in minor units.
 *
 * @param feeTotal absent if the file shows no fees
 * @param currency absent if neither the settings nor the rows name one
 * @param otherCurrencies the rest of the statement; absent if it has one currency
 */
public record Takings(
    long payments,
    long refunds,
    long paidTotal,
    long refundedTotal,
    @Nullable Long feeTotal,
    @Nullable String currency,
    @Nullable List<Takings> otherCurrencies) {

  /**
   * Led by the statement's own currency, or else by that with the most rows. The maps have the
   * former as the empty text.
   */
  static Takings of(StatementDay day, Map<String, Totals> rows, Map<String, Long> statedFees) {
    Map<String, Long> fees = new TreeMap<>();
    statedFees.forEach((code, fee) -> fees.merge(day.currencyKey(code), fee, Math::addExact));
    Map<String, Totals> all = new TreeMap<>(rows);
    fees.keySet().forEach(key -> all.putIfAbsent(key, Totals.NONE));
    String first =
        day.currency() != null
            ? ""
            : all.entrySet().stream()
                .max(Comparator.comparingLong(entry -> entry.getValue().rows()))
                .map(Map.Entry::getKey)
                .orElse("");
    List<Takings> others =
        all.entrySet().stream()
            .filter(entry -> !entry.getKey().equals(first))
            .map(entry -> under(entry.getKey(), day, entry.getValue(), fees, List.of()))
            .toList();
    return under(first, day, all.getOrDefault(first, Totals.NONE), fees, others);
  }

  /** With this currency, if it names none. */
  Takings in(@Nullable String unnamed) {
    return currency != null
        ? this
        : new Takings(
            payments, refunds, paidTotal, refundedTotal, feeTotal, unnamed, otherCurrencies);
  }

  private static Takings under(
      String key, StatementDay day, Totals totals, Map<String, Long> fees, List<Takings> others) {
    return new Takings(
        totals.payments(),
        totals.refunds(),
        totals.paidTotal(),
        totals.refundedTotal(),
        fees.get(key),
        key.isEmpty() ? day.currency() : key,
        others.isEmpty() ? null : others);
  }
}
