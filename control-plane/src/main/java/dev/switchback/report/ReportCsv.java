package dev.switchback.report;

import dev.switchback.config.Money;
import dev.switchback.files.Spreadsheet;
import dev.switchback.incident.Incident;
import dev.switchback.tally.Sum;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Instant;
import java.time.LocalDate;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A report's two tables for a spreadsheet. Amounts are in major units, a currency to a row. */
record ReportCsv(Period period, boolean current) {
  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ssxxx", Locale.ROOT);

  private record Column<T>(String heading, Function<T, @Nullable Object> cell) {}

  private record DayRow(String channel, LocalDate date, String currency, Figures wholeDay) {
    Figures figures() {
      return wholeDay.only(currency);
    }
  }

  /** Only an incident's first row has its counts, so that a column can be added up. */
  private record IncidentRow(Incident incident, Incident.Amounts amounts, boolean isFirst) {}

  String channels(List<ChannelDays> channels) {
    List<Column<DayRow>> columns = new ArrayList<>();
    columns.add(new Column<>("channel", DayRow::channel));
    columns.add(new Column<>("date", DayRow::date));
    columns.add(new Column<>("currency", DayRow::currency));
    for (Figure figure : Figure.COUNTS) {
      columns.add(new Column<>(figure.word(), row -> row.figures().count(figure)));
    }
    // Of all currencies, since a success may have one where a decline has none.
    columns.add(new Column<>("approval_rate", row -> row.wholeDay().approvalRate()));
    for (Figure figure : Figure.AMOUNTS) {
      columns.add(new Column<>(figure.word(), row -> amount(row, figure)));
    }
    return table(columns, channels.stream().flatMap(ReportCsv::rows));
  }

  private static @Nullable Object amount(DayRow row, Figure figure) {
    BigInteger amount = row.figures().amount(row.currency(), figure);
    return amount == null ? null : Money.major(amount, row.currency());
  }

  /** A day without payments has a row of zeros, in the channel's usual currency. */
  private static Stream<DayRow> rows(ChannelDays channel) {
    String usual = channel.total().usualCurrency();
    return channel.days().entrySet().stream()
        .flatMap(
            day -> {
              List<String> currencies = day.getValue().currencies();
              return (currencies.isEmpty() ? Stream.of(usual) : currencies.stream())
                  .map(one -> new DayRow(channel.name(), day.getKey(), one, day.getValue()));
            });
  }

  String incidents(List<Incident> incidents) {
    List<Column<IncidentRow>> columns =
        List.of(
            each("channel", Incident::channel),
            each("from", incident -> time(incident.from())),
            each("to", incident -> time(incident.to())),
            each("cause", incident -> incident.cause().word()),
            each("reason", Incident::reason),
            each("by", Incident::by),
            each("ending", incident -> incident.ending().word()),
            each("period_only", Incident::periodOnly),
            once("length_s", incident -> incident.lengthMs() / 1000),
            once("failed", Incident::failed),
            once("recovered", Incident::recovered),
            once("lost", Incident::lost),
            once("unknown", Incident::unknown),
            once("rerouted", Incident::rerouted),
            once("saved", Incident::saved),
            once("repeats_stopped", Incident::repeatsStopped),
            once("turned_away", Incident::turnedAway),
            once("unguarded_failed", Incident::unguardedFailed),
            once("unguarded_rerouted", Incident::unguardedRerouted),
            new Column<>("currency", row -> row.amounts().currency()),
            money("failed_total", Incident.Amounts::failed),
            money("recovered_total", Incident.Amounts::recovered),
            money("lost_total", Incident.Amounts::lost),
            money("unknown_total", Incident.Amounts::unknown),
            money("rerouted_total", Incident.Amounts::rerouted),
            money("saved_total", Incident.Amounts::saved),
            new Column<>("turned_away_total", ReportCsv::turnedAway));
    return table(columns, incidents.stream().flatMap(ReportCsv::rows));
  }

  private static Stream<IncidentRow> rows(Incident incident) {
    List<Incident.Amounts> all = new ArrayList<>(incident.amounts());
    for (Sum.Amount refused : incident.turnedAwayAmounts()) {
      if (all.stream().noneMatch(one -> Objects.equals(one.currency(), refused.currency()))) {
        all.add(nothingIn(refused.currency()));
      }
    }
    if (all.isEmpty()) {
      all.add(nothingIn(null));
    }
    return all.stream().map(one -> new IncidentRow(incident, one, one.equals(all.get(0))));
  }

  private static Incident.Amounts nothingIn(@Nullable String currency) {
    return new Incident.Amounts(currency, 0, 0, 0, 0, 0, 0);
  }

  private static BigDecimal turnedAway(IncidentRow row) {
    String currency = row.amounts().currency();
    return Money.major(
        row.incident().turnedAwayAmounts().stream()
            .filter(one -> Objects.equals(one.currency(), currency))
            .mapToLong(Sum.Amount::total)
            .sum(),
        currency);
  }

  private static Column<IncidentRow> each(String name, Function<Incident, @Nullable Object> cell) {
    return new Column<>(name, row -> cell.apply(row.incident()));
  }

  private static Column<IncidentRow> once(String name, Function<Incident, Long> cell) {
    return new Column<>(name, row -> row.isFirst() ? cell.apply(row.incident()) : null);
  }

  private static Column<IncidentRow> money(String name, Function<Incident.Amounts, Long> cell) {
    return new Column<>(
        name, row -> Money.major(cell.apply(row.amounts()), row.amounts().currency()));
  }

  private @Nullable String time(@Nullable Instant time) {
    return time == null ? null : TIME.format(time.atZone(period.zone()));
  }

  /** A file is passed on without its request, so each row says under what terms it was counted. */
  private <T> String table(List<Column<T>> own, Stream<T> rows) {
    List<Column<T>> columns = new ArrayList<>(own);
    columns.add(new Column<>("zone", row -> period.zone().getId()));
    columns.add(new Column<>("journal_behind", row -> !current));
    StringBuilder text = new StringBuilder();
    Spreadsheet sheet =
        new Spreadsheet(text, columns.stream().map(Column::heading).toArray(String[]::new));
    rows.forEach(row -> sheet.row(columns.stream().map(one -> one.cell().apply(row)).toArray()));
    return text.toString();
  }
}
