package dev.switchback.reconcile;

import java.math.BigInteger;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Counts and adds up differences by their kind. Each currency has a sum of its own. */
public final class Breakdown {
  /** In minor units. Odd rows may hold any number, so a long could overflow. */
  public record Sum(BigInteger amount, @Nullable String currency) {}

  public record OfKind(long count, List<Sum> statementSums, List<Sum> journalSums) {}

  private static final class Counter {
    long count;
    final Map<String, BigInteger> statement = new TreeMap<>();
    final Map<String, BigInteger> journal = new TreeMap<>();
  }

  private final Map<Difference.Kind, Counter> counters = new EnumMap<>(Difference.Kind.class);

  void add(Difference one) {
    Counter counter = counters.computeIfAbsent(one.kind(), kind -> new Counter());
    counter.count++;
    add(counter.statement, one.statementAmount(), one.statementCurrency());
    add(counter.journal, one.journalAmount(), one.journalCurrency());
  }

  private static void add(
      Map<String, BigInteger> sums, @Nullable Long amount, @Nullable String currency) {
    if (amount != null) {
      String key = currency == null ? "" : currency.toUpperCase(Locale.ROOT);
      sums.merge(key, BigInteger.valueOf(amount), BigInteger::add);
    }
  }

  long count() {
    return counters.values().stream().mapToLong(counter -> counter.count).sum();
  }

  Map<Difference.Kind, OfKind> byKind() {
    Map<Difference.Kind, OfKind> all = new EnumMap<>(Difference.Kind.class);
    counters.forEach(
        (kind, one) ->
            all.put(kind, new OfKind(one.count, sums(one.statement), sums(one.journal))));
    return all;
  }

  private static List<Sum> sums(Map<String, BigInteger> byCurrency) {
    List<Sum> sums = new ArrayList<>();
    byCurrency.forEach((key, amount) -> sums.add(new Sum(amount, key.isEmpty() ? null : key)));
    return sums;
  }
}
