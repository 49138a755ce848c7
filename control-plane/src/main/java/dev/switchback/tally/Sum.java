package dev.switchback.tally;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One channel's counts over some time.
 *
 * @param turnedAway by currency, those of the payments turned away whose amount is known
 */
public record Sum(Map<Counted, Long> counts, List<Amount> turnedAway) {
  public static final Sum NOTHING = new Sum(Map.of(), List.of());

  /**
   * Some payments in one currency.
   *
   * @param currency its code in letters; absent if they named none
   * @param total in minor units
   */
  public record Amount(@Nullable String currency, long payments, long total) {}

  public long of(Counted counted) {
    return counts.getOrDefault(counted, 0L);
  }
}
