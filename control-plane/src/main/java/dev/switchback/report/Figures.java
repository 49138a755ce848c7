package dev.switchback.report;

import static dev.switchback.report.Figure.DECLINED;
import static dev.switchback.report.Figure.FEE_TOTAL;
import static dev.switchback.report.Figure.SUCCEEDED;
import static dev.switchback.report.Figure.UNGUARDED;

import dev.switchback.config.Currencies;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The figures of one channel over some time, kept apart by currency. */
final class Figures {
  static final String NO_CURRENCY = "";

  private final SortedMap<String, Map<Figure, BigInteger>> byCurrency = new TreeMap<>();

  void add(@Nullable String currency, Figure figure, long value) {
    add(currency, figure, BigInteger.valueOf(value));
  }

  void add(@Nullable String currency, Figure figure, BigInteger value) {
    byCurrency
        .computeIfAbsent(code(currency), none -> new EnumMap<>(Figure.class))
        .merge(figure, value, BigInteger::add);
  }

  void addAll(Figures other) {
    other.byCurrency.forEach(
        (currency, values) -> values.forEach((figure, value) -> add(currency, figure, value)));
  }

  void nameUnnamed(String currency) {
    Map<Figure, BigInteger> unnamed = byCurrency.remove(NO_CURRENCY);
    if (unnamed != null) {
      unnamed.forEach((figure, value) -> add(currency, figure, value));
    }
  }

  private static String code(@Nullable String spelling) {
    return spelling == null ? NO_CURRENCY : Currencies.code(spelling);
  }

  /** Those with something to show, by the number of their payments. */
  List<String> currencies() {
    return byCurrency.keySet().stream()
        .filter(currency -> has(currency, List.of(Figure.values())))
        .sorted(
            Comparator.comparing((String currency) -> value(currency, SUCCEEDED))
                .thenComparing(currency -> value(currency, Figure.ATTEMPTS))
                .reversed())
        .toList();
  }

  String usualCurrency() {
    return currencies().stream().findFirst().orElse(NO_CURRENCY);
  }

  Figures only(String currency) {
    Figures part = new Figures();
    part.byCurrency.put(currency, byCurrency.getOrDefault(currency, Map.of()));
    return part;
  }

  /** Whether any of these is worth showing. A fee of zero is: a statement gave it. */
  boolean has(String currency, List<Figure> figures) {
    return figures.stream()
        .anyMatch(
            figure ->
                figure == FEE_TOTAL
                    ? amount(currency, figure) != null
                    : value(currency, figure).signum() != 0);
  }

  /** In all currencies. */
  long count(Figure figure) {
    return byCurrency.keySet().stream()
        .mapToLong(currency -> value(currency, figure).longValueExact())
        .sum();
  }

  /** In minor units. Fees that no statement gave are absent, and not zero. */
  @Nullable BigInteger amount(String currency, Figure figure) {
    BigInteger amount = byCurrency.getOrDefault(currency, Map.of()).get(figure);
    return amount == null && figure != FEE_TOTAL ? BigInteger.ZERO : amount;
  }

  private BigInteger value(String currency, Figure figure) {
    return byCurrency.getOrDefault(currency, Map.of()).getOrDefault(figure, BigInteger.ZERO);
  }

  /** Of payments that never passed the gateway only the successes are known, so they stay out. */
  @Nullable BigDecimal approvalRate() {
    long approved = count(SUCCEEDED) - count(UNGUARDED);
    long decided = approved + count(DECLINED);
    return decided == 0
        ? null
        : BigDecimal.valueOf(approved).divide(BigDecimal.valueOf(decided), 4, RoundingMode.HALF_UP);
  }
}
