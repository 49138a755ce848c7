package dev.switchback.report;

import static java.util.Objects.requireNonNullElse;

import dev.switchback.http.Days;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.List;

/** The days of a report, both ends included. */
record Period(LocalDate from, LocalDate to, ZoneId zone) {
  /** Any quarter of a year. */
  static final int MOST_DAYS = 92;

  Period {
    if (from.getYear() < 1970 || to.getYear() > 9999) {
      throw new IllegalArgumentException("a report's days must be in the years 1970 to 9999");
    }
    long days = ChronoUnit.DAYS.between(from, to) + 1;
    if (days > MOST_DAYS) {
      throw new IllegalArgumentException(
          "a report covers at most %s days, and %s to %s is %s"
              .formatted(MOST_DAYS, from, to, days));
    }
  }

  /** Without a last day it ends today, and without a first it is one day long. */
  static Period of(Days asked, Instant now) {
    LocalDate today = LocalDate.ofInstant(now, asked.zone());
    LocalDate from = requireNonNullElse(asked.from(), requireNonNullElse(asked.to(), today));
    LocalDate to = requireNonNullElse(asked.to(), from.isAfter(today) ? from : today);
    return new Period(from, to, asked.zone());
  }

  List<LocalDate> days() {
    return from.datesUntil(to.plusDays(1)).toList();
  }

  Instant startOf(LocalDate day) {
    return day.atStartOfDay(zone).toInstant();
  }

  /** The first instant after it, which is not always 24 hours after its start. */
  Instant endOf(LocalDate day) {
    return startOf(day.plusDays(1));
  }
}
