package dev.switchback.tally;

import dev.switchback.config.Currencies;
import dev.switchback.sql.Database;
import dev.switchback.tally.Quarter.Total;
import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jdbi.v3.core.Handle;

/** Counts of what left no row in the journal. They are a few seconds behind the gateways. */
public record SqlTallies(Database database) {
  /** A quarter's seconds are read only for its amounts, or where the time begins or ends. */
  private static final String QUARTERS =
      """
      SELECT quarter_s, counted, currency, total,
        CASE WHEN currency <> '' OR quarter_s < :first OR quarter_s > :last_whole THEN seconds END
          AS seconds
      FROM tallies WHERE channel = :channel AND quarter_s >= :start AND quarter_s < :end
      """;

  private record Row(String counted, String currency, Total total) {}

  /** The grain is one second, by the gateways' clocks. Each that overlaps [from, to) counts. */
  public Sum sum(String channel, Instant from, Instant to) {
    if (!from.isBefore(to)) {
      return Sum.NOTHING;
    }
    long end = to.minusNanos(1).getEpochSecond() + 1;
    return add(database.search(handle -> rows(handle, channel, from.getEpochSecond(), end)));
  }

  private static List<Row> rows(Handle handle, String channel, long first, long end) {
    return handle
        .createQuery(QUARTERS)
        .bind("channel", channel)
        .bind("start", Quarter.startOf(first))
        .bind("first", first)
        .bind("last_whole", end - Quarter.SECONDS)
        .bind("end", end)
        .map(
            (row, context) -> {
              String seconds = row.getString("seconds");
              Total total =
                  seconds == null
                      ? new Total(row.getLong("total"), 0)
                      : new Quarter(row.getLong("quarter_s"), seconds).between(first, end);
              return new Row(row.getString("counted"), row.getString("currency"), total);
            })
        .filter(row -> row.total().times() > 0)
        .list();
  }

  private static Sum add(List<Row> rows) {
    Map<String, Long> byWord = new HashMap<>();
    Map<String, Total> byCurrency = new TreeMap<>();
    for (Row row : rows) {
      byWord.merge(row.counted(), row.total().times(), Long::sum);
      if (!row.currency().isEmpty() && row.counted().equals(Counted.PAYMENT_TURNED_AWAY.word())) {
        byCurrency.merge(Currencies.code(row.currency()), row.total(), Total::plus);
      }
    }
    Map<Counted, Long> counts = new EnumMap<>(Counted.class);
    for (Counted counted : Counted.values()) {
      counts.compute(counted, (key, none) -> byWord.get(key.word()));
    }
    List<Sum.Amount> amounts = new ArrayList<>();
    byCurrency.forEach(
        (currency, total) ->
            amounts.add(
                new Sum.Amount(
                    currency.equals(Count.NO_NAMED_CURRENCY) ? null : currency,
                    total.times(),
                    total.amount())));
    return new Sum(counts, amounts);
  }
}
