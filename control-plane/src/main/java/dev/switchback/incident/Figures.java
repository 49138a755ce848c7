package dev.switchback.incident;

import dev.switchback.config.Currencies;
import dev.switchback.tally.Counted;
import dev.switchback.tally.Sum;
import java.time.Instant;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The running counts and amounts of one incident. */
final class Figures {
  enum Figure {
    FAILED,
    REROUTED,
    SAVED,
    RECOVERED,
    LOST,
    UNKNOWN
  }

  private final Map<Figure, Long> counts = new EnumMap<>(Figure.class);
  private final Map<@Nullable String, Map<Figure, Long>> amounts =
      new TreeMap<>(Comparator.nullsLast(Comparator.<String>naturalOrder()));
  private Sum tallied = Sum.NOTHING;

  void add(Figure figure, long count, @Nullable String currency, long amount) {
    counts.merge(figure, count, Long::sum);
    if (amount != 0) {
      String code = currency == null ? null : Currencies.code(currency);
      amounts
          .computeIfAbsent(code, unused -> new EnumMap<>(Figure.class))
          .merge(figure, amount, Math::addExact);
    }
  }

  void addRerouted(boolean isPaid, long count, @Nullable String currency, long amount) {
    add(Figure.REROUTED, count, currency, amount);
    if (isPaid) {
      add(Figure.SAVED, count, currency, amount);
    }
  }

  /** Whether anything failed on the channel, or avoided it. */
  boolean showsHarm() {
    return read(counts, Figure.FAILED) + read(counts, Figure.REROUTED) > 0
        || tallied(Counted.WRITE_FAILED, Counted.WRITE_FAILED_OVER) > 0;
  }

  void take(Sum sum) {
    tallied = sum;
  }

  Incident of(Outage outage, boolean periodOnly, long nowMs) {
    return new Incident(
        outage.channel(),
        Instant.ofEpochMilli(outage.fromMs()),
        Instant.ofEpochMilli(outage.outMs()),
        outage.isOpen() ? null : Instant.ofEpochMilli(outage.toMs()),
        Math.max(0, (outage.isOpen() ? nowMs : outage.toMs()) - outage.fromMs()),
        outage.cause(),
        outage.reason(),
        outage.reasonCause(),
        outage.by(),
        outage.ending(),
        periodOnly,
        read(counts, Figure.FAILED),
        read(counts, Figure.REROUTED),
        read(counts, Figure.SAVED),
        read(counts, Figure.RECOVERED),
        read(counts, Figure.LOST),
        read(counts, Figure.UNKNOWN),
        tallied(
            Counted.PAYMENT_REPLAYED,
            Counted.PAYMENT_REFUSED_UNCONFIRMED,
            Counted.PAYMENT_REFUSED_LOCKED,
            Counted.REFUND_REPLAYED,
            Counted.REFUND_REFUSED_UNCONFIRMED,
            Counted.REFUND_REFUSED_LOCKED),
        tallied(Counted.PAYMENT_TURNED_AWAY),
        tallied(Counted.WRITE_FAILED, Counted.WRITE_TURNED_AWAY),
        tallied(Counted.WRITE_FAILED_OVER, Counted.WRITE_DIVERTED),
        amounts(),
        tallied.turnedAway());
  }

  private long tallied(Counted... kinds) {
    return Stream.of(kinds).mapToLong(tallied::of).sum();
  }

  private List<Incident.Amounts> amounts() {
    return amounts.entrySet().stream()
        .filter(entry -> entry.getValue().values().stream().anyMatch(amount -> amount != 0))
        .map(entry -> amounts(entry.getKey(), entry.getValue()))
        .toList();
  }

  private static Incident.Amounts amounts(@Nullable String currency, Map<Figure, Long> sums) {
    return new Incident.Amounts(
        currency,
        read(sums, Figure.FAILED),
        read(sums, Figure.REROUTED),
        read(sums, Figure.SAVED),
        read(sums, Figure.RECOVERED),
        read(sums, Figure.LOST),
        read(sums, Figure.UNKNOWN));
  }

  private static long read(Map<Figure, Long> sums, Figure figure) {
    return sums.getOrDefault(figure, 0L);
  }
}
