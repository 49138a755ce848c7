package dev.switchback.routing.config;

import dev.switchback.config.Section;
import dev.switchback.config.Values;
import java.time.DayOfWeek;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.Year;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeParseException;
import java.time.zone.ZoneOffsetTransition;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** A time when a channel is closed. Whether one covers the present is for maintenance.lua. */
public sealed interface MaintenanceWindow {
  Map<String, Object> forGateway();

  record Once(Instant from, Instant to) implements MaintenanceWindow {
    @Override
    public Map<String, Object> forGateway() {
      return Map.of("from_s", from.getEpochSecond(), "to_s", to.getEpochSecond());
    }
  }

  /** Opens on each of the days, by the zone's wall clock, and may run past midnight. */
  record Weekly(List<DayOfWeek> days, LocalTime from, LocalTime to, ZoneId zone)
      implements MaintenanceWindow {
    private static final int DAY_SECONDS = 86_400;
    private static final int YEARS_AHEAD = 10;

    @Override
    public Map<String, Object> forGateway() {
      return Map.of(
          "week_starts_s",
          days.stream()
              .map(day -> (day.getValue() - 1) * DAY_SECONDS + from.toSecondOfDay())
              .toList(),
          "length_s",
          Math.floorMod(to.toSecondOfDay() - from.toSecondOfDay() - 1, DAY_SECONDS) + 1,
          "offsets",
          offsets());
    }

    /** Lua knows no time zones, so it gets pairs: from when, and the offset in seconds. */
    private List<List<Long>> offsets() {
      Year year = Year.now(ZoneOffset.UTC);
      Instant start = year.atDay(1).atStartOfDay().toInstant(ZoneOffset.UTC);
      List<List<Long>> offsets = new ArrayList<>();
      offsets.add(List.of(0L, (long) zone.getRules().getOffset(start).getTotalSeconds()));
      ZoneOffsetTransition change = zone.getRules().nextTransition(start);
      while (change != null
          && change.getDateTimeAfter().getYear() <= year.getValue() + YEARS_AHEAD) {
        offsets.add(
            List.of(change.toEpochSecond(), (long) change.getOffsetAfter().getTotalSeconds()));
        change = zone.getRules().nextTransition(change.getInstant());
      }
      return offsets;
    }
  }

  static MaintenanceWindow read(Section window) {
    ZoneId zone = window.required("zone", Values::zone);
    if (window.required("from", Values::text).contains("-")) {
      Instant from = window.required("from", text -> instant(text, zone));
      Instant to = window.required("to", text -> instant(text, zone));
      if (!to.isAfter(from)) {
        throw window.error("to", "must be later than `from`");
      }
      return new Once(from, to);
    }
    List<DayOfWeek> days = window.list("days", MaintenanceWindow::day);
    LocalTime from = window.required("from", MaintenanceWindow::time);
    LocalTime to = window.required("to", MaintenanceWindow::time);
    if (from.equals(to) && !window.required("to", Values::text).equals("24:00")) {
      throw window.error("to", "equals `from`; a whole day is 00:00 to 24:00");
    }
    return new Weekly(days.isEmpty() ? List.of(DayOfWeek.values()) : days, from, to, zone);
  }

  private static Instant instant(String text, ZoneId zone) {
    try {
      return LocalDateTime.parse(text.replace(' ', 'T')).atZone(zone).toInstant();
    } catch (DateTimeParseException e) {
      throw Values.expected("a date and time such as 2027-01-10 02:00", text);
    }
  }

  private static LocalTime time(String text) {
    try {
      return text.equals("24:00")
          ? LocalTime.MIDNIGHT
          : LocalTime.parse(text.replaceFirst("^\\d:", "0$0"));
    } catch (DateTimeParseException e) {
      throw Values.expected("a time of day such as 23:30", text);
    }
  }

  private static DayOfWeek day(String text) {
    return Arrays.stream(DayOfWeek.values())
        .filter(day -> text.length() >= 3 && day.name().startsWith(text.toUpperCase(Locale.ROOT)))
        .findFirst()
        .orElseThrow(() -> Values.expected("a day such as mon or monday", text));
  }
}
