package dev.switchback.provider;

import java.net.http.HttpResponse;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;

/** Providers refuse a wrong clock with the same error as a wrong key. This tells the two apart. */
public final class ClockSkew {
  public static final Duration TOLERANCE = Duration.ofMinutes(5);

  private ClockSkew() {}

  public static boolean tooFar(Instant theirs, Clock clock) {
    return Duration.between(theirs, clock.instant()).abs().compareTo(TOLERANCE) > 0;
  }

  public static String describe(Instant theirs, Clock clock) {
    long seconds = Duration.between(theirs, clock.instant()).toSeconds();
    return "our clock is " + Math.abs(seconds) + " s " + (seconds > 0 ? "ahead" : "behind");
  }

  /** What to check after this answer refused our credentials. */
  public static String advice(HttpResponse<?> answer, Clock clock) {
    try {
      String date = answer.headers().firstValue("Date").orElse("");
      Instant theirs = Instant.from(DateTimeFormatter.RFC_1123_DATE_TIME.parse(date));
      return tooFar(theirs, clock) ? describe(theirs, clock) : "check our keys and permissions";
    } catch (DateTimeParseException noDate) {
      return "check our keys, permissions and clock";
    }
  }
}
