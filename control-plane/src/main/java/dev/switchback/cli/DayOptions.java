package dev.switchback.cli;

import static java.util.Objects.requireNonNullElse;

import java.time.LocalDate;
import java.time.ZoneId;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** A range of days, in this machine's time zone unless another is named. */
final class DayOptions {
  @Option(names = "--from", paramLabel = "DAY", description = "The first day, as 2026-12-25.")
  @Nullable LocalDate from;

  @Option(names = "--to", paramLabel = "DAY", description = "The last day, which is included.")
  @Nullable LocalDate to;

  @Option(
      names = "--zone",
      paramLabel = "ZONE",
      description = "Where days begin, such as Asia/Shanghai. Default: this machine's zone.")
  private @Nullable ZoneId zone;

  ZoneId zone() {
    return requireNonNullElse(zone, ZoneId.systemDefault());
  }

  Query addTo(Query query) {
    return query.with("from", from).with("to", to).with("zone", zone());
  }
}
