package dev.switchback.cli;

import com.fasterxml.jackson.databind.JsonNode;
import dev.switchback.config.Money;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Help.Ansi;

/** The channels of a report: a table of attempts, one of money, and what those leave unsaid. */
record ReportTables(JsonNode report, PrintWriter out, Ansi ansi) {
  private static final List<String> OUTCOMES =
      List.of("attempts", "succeeded", "declined", "cancelled", "released", "open", "conflicts");

  private record Line(String channel, String day, JsonNode figures) {}

  void print() {
    String from = report.path("from").asText();
    String to = report.path("to").asText();
    out.printf("%s, in %s%n%n", from.equals(to) ? from : from + " to " + to, zone());
    printAttempts();
    out.println();
    printMoney();
    out.println();
    out.println("Attempts count on the day they began. Approval is of those paid or declined.");
    channels().forEach(channel -> notes(channel, note -> out.println(Table.plain(note))));
  }

  private String zone() {
    return report.path("zone").asText();
  }

  private Stream<JsonNode> channels() {
    return Stream.concat(
        report.path("channels").valueStream(), report.optional("without_channel").stream());
  }

  private static String name(JsonNode channel) {
    return channel.path("name").asText().isEmpty() ? "(no channel)" : channel.path("name").asText();
  }

  /** Over several days, a channel has a line for each day with something to show, and a total. */
  private static List<Line> lines(JsonNode channel) {
    boolean isOneDay = channel.path("days").size() == 1;
    List<Line> lines = new ArrayList<>();
    for (JsonNode day : channel.path("days")) {
      if (isOneDay || day.valueStream().anyMatch(one -> one.isNumber() && one.asLong() != 0)) {
        lines.add(new Line(name(channel), day.path("date").asText(), day));
      }
    }
    if (!isOneDay) {
      lines.add(new Line(name(channel), "total", channel));
    }
    return lines;
  }

  private void printAttempts() {
    List<String> headings = new ArrayList<>(List.of("CHANNEL", "DAY"));
    OUTCOMES.forEach(field -> headings.add(field.toUpperCase(Locale.ROOT)));
    headings.add("APPROVAL");
    Table table = new Table(headings.toArray(String[]::new));
    for (JsonNode channel : report.path("channels")) {
      for (Line line : lines(channel)) {
        List<@Nullable Object> cells = new ArrayList<>(List.of(line.channel(), line.day()));
        OUTCOMES.forEach(field -> cells.add(line.figures().path(field).asLong()));
        JsonNode rate = line.figures().path("approval_rate");
        cells.add(rate.isNumber() ? RoutingText.percent(rate.asDouble()) : null);
        table.row(cells.toArray());
      }
    }
    table.print(out, ansi);
  }

  private void printMoney() {
    Table table = new Table("CHANNEL", "DAY", "PAID", "REFUNDS", "REFUNDED", "FEES");
    for (Line line : channels().flatMap(channel -> lines(channel).stream()).toList()) {
      JsonNode figures = line.figures();
      table.row(
          line.channel(),
          line.day(),
          money(figures, "paid_total"),
          figures.path("refunds").asLong(),
          money(figures, "refunded_total"),
          money(figures, "fee_total"));
    }
    table.print(out, ansi);
  }

  /** Such as {@code 20.50 USD and 500 JPY}. Zero is written only where there is nothing else. */
  private static @Nullable String money(JsonNode figures, String field) {
    List<JsonNode> known =
        Stream.concat(Stream.of(figures), figures.path("other_currencies").valueStream())
            .filter(amounts -> amounts.has(field))
            .toList();
    List<JsonNode> some = known.stream().filter(one -> one.path(field).asDouble() != 0).toList();
    return (some.isEmpty() ? known.stream().limit(1) : some.stream())
        .map(one -> Money.text(one.path(field).bigIntegerValue(), one.path("currency").textValue()))
        .reduce((left, right) -> left + " and " + right)
        .orElse(null);
  }

  private void notes(JsonNode channel, Consumer<String> print) {
    Consumer<String> note = text -> print.accept(name(channel) + ": " + text);
    if (channel.path("fee_days").asLong() > 0) {
      String days = channel.path("fee_days").asText() + " of " + channel.path("days").size();
      String zone = channel.path("statement_zone").asText(zone());
      note.accept(
          "days with fees from a statement: "
              + days
              + (zone.equals(zone()) ? "" : "; its days are in " + zone));
    }
    count(channel, "unguarded", "paid without passing the gateway", note);
    count(channel, "paid_without_amount", "paid with no known amount, so not in PAID", note);
    count(
        channel, "refunds_without_amount", "refunds of no known amount, so not in REFUNDED", note);
    count(channel, "open_refunds", "refunds still open, so not in REFUNDS", note);
    if (channel.findValues("conflict_total").stream().anyMatch(total -> total.asDouble() != 0)) {
      note.accept(
          "charged in open conflicts, and not in PAID: " + money(channel, "conflict_total"));
    }
  }

  private static void count(JsonNode channel, String field, String what, Consumer<String> note) {
    if (channel.path(field).asLong() > 0) {
      note.accept(what + ": " + channel.path(field).asText());
    }
  }
}
