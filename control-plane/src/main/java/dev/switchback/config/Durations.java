package dev.switchback.config;

import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Durations as people write them: {@code 500ms}, {@code 1.5s}, {@code 1h30m}, {@code 7d}. */
public final class Durations {
  private static final List<Map.Entry<String, Long>> UNIT_MILLIS =
      List.of(
          Map.entry("d", 86_400_000L),
          Map.entry("h", 3_600_000L),
          Map.entry("m", 60_000L),
          Map.entry("s", 1_000L),
          Map.entry("ms", 1L));
  private static final Pattern PART = Pattern.compile("(\\d{1,9}(?:\\.\\d{1,3})?) ?(ms|s|m|h|d) ?");
  private static final Duration LONGEST = Duration.ofDays(3650);

  private Durations() {}

  public static Duration parse(String text) {
    if (text.equals("0")) {
      return Duration.ZERO;
    }
    Duration total = Duration.ZERO;
    Matcher part = PART.matcher(text);
    int position = 0;
    do {
      if (!part.region(position, text.length()).lookingAt()) {
        throw new IllegalArgumentException(
            "'"
                + text
                + "' is not a duration; write a number and a unit, such as 500ms, 5s, 30m, 2h or"
                + " 7d");
      }
      for (Map.Entry<String, Long> unit : UNIT_MILLIS) {
        if (unit.getKey().equals(part.group(2))) {
          BigDecimal millis =
              new BigDecimal(part.group(1)).multiply(new BigDecimal(unit.getValue()));
          total = total.plusMillis(millis.longValue());
        }
      }
      position = part.end();
    } while (position < text.length());
    if (total.compareTo(LONGEST) > 0) {
      throw new IllegalArgumentException("'" + text + "' is longer than the limit of 3650d");
    }
    return total;
  }

  /** The two largest units, which is as exact as a reader needs. */
  public static String format(Duration duration) {
    long left = Math.max(0, duration.toMillis());
    StringBuilder text = new StringBuilder();
    int unitsLeft = 2;
    for (Map.Entry<String, Long> unit : UNIT_MILLIS) {
      long count = left / unit.getValue();
      left %= unit.getValue();
      if (count > 0) {
        text.append(count).append(unit.getKey());
      }
      if (!text.isEmpty() && --unitsLeft == 0) {
        break;
      }
    }
    return text.isEmpty() ? "0s" : text.toString();
  }
}
