package dev.switchback.http;

import static java.util.Objects.requireNonNullElse;

import dev.switchback.config.Values;
import io.javalin.http.Context;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import org.jspecify.annotations.Nullable;

/** The days that a request asks about, both ends included. An absent end is open. */
public record Days(@Nullable LocalDate from, @Nullable LocalDate to, ZoneId zone) {

  public Days {
    if (from != null && to != null && from.isAfter(to)) {
      throw new IllegalArgumentException("from (%s) is after to (%s)".formatted(from, to));
    }
  }

  /** From the parameters {@code from}, {@code to} and {@code zone}, by default the daemon's. */
  public static Days of(Context request) {
    LocalDate from = Inputs.parameter(request, "from", Values::day);
    LocalDate to = Inputs.parameter(request, "to", Values::day);
    ZoneId zone = Inputs.parameter(request, "zone", Values::zone);
    return Inputs.built(() -> new Days(from, to, requireNonNullElse(zone, ZoneId.systemDefault())));
  }

  public @Nullable Instant start() {
    return from == null ? null : from.atStartOfDay(zone).toInstant();
  }

  /** The first instant after the last day. */
  public @Nullable Instant end() {
    return to == null ? null : to.plusDays(1).atStartOfDay(zone).toInstant();
  }
}
