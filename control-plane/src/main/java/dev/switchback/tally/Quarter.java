package dev.switchback.tally;

import static java.util.stream.Collectors.joining;

import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/**
 * The counts of a quarter of an hour, second by second. It is one row however busy it was, and
 * still tells a short incident from the time around it.
 */
final class Quarter {
  static final int SECONDS = 900;

  private static final Pattern SECOND = Pattern.compile("(\\d+):(\\d+)(?::(\\d+))?");

  record Total(long times, long amount) {
    static final Total ZERO = new Total(0, 0);

    Total plus(Total other) {
      return new Total(times + other.times, Math.addExact(amount, other.amount));
    }
  }

  private final long start;
  private final NavigableMap<Long, Total> byOffset = new TreeMap<>();

  Quarter(long start, String text) {
    this.start = start;
    SECOND.matcher(text).results().forEach(this::read);
  }

  static long startOf(long second) {
    return second - Math.floorMod(second, SECONDS);
  }

  private void read(MatchResult second) {
    long amount = second.group(3) == null ? 0 : Long.parseLong(second.group(3));
    byOffset.put(
        Long.parseLong(second.group(1)), new Total(Long.parseLong(second.group(2)), amount));
  }

  void add(Count count) {
    byOffset.merge(count.second() - start, new Total(count.times(), count.amount()), Total::plus);
  }

  long times() {
    return byOffset.values().stream().mapToLong(Total::times).sum();
  }

  /** Of the seconds from {@code first} and before {@code end}. */
  Total between(long first, long end) {
    return byOffset.subMap(first - start, end - start).values().stream()
        .reduce(Total.ZERO, Total::plus);
  }

  String text() {
    return byOffset.entrySet().stream()
        .map(second -> second.getKey() + ":" + text(second.getValue()))
        .collect(joining(" "));
  }

  private static String text(Total total) {
    return total.times() + (total.amount() == 0 ? "" : ":" + total.amount());
  }
}
