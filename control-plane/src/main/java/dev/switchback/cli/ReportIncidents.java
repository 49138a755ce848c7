package dev.switchback.cli;

import dev.switchback.config.Money;
import dev.switchback.incident.Incident;
import dev.switchback.incident.Incident.Amounts;
import java.io.PrintWriter;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/** The incidents of a report, each as a few lines. */
record ReportIncidents(ZoneId zone, PrintWriter out) {
  void print(List<Incident> incidents) {
    out.println();
    out.println(incidents.isEmpty() ? "No incidents." : "Incidents: " + incidents.size());
    incidents.forEach(this::print);
  }

  private void print(Incident incident) {
    out.println();
    out.println(Table.plain(incident.channel() + ": " + when(incident)));
    line("Cause", cause(incident));
    line(
        "Failed",
        "%s. Of those, paid later: %s"
            .formatted(
                sized(incident, incident.failed(), Amounts::failed),
                sized(incident, incident.recovered(), Amounts::recovered)));
    line(
        "Cost",
        "orders lost: %s. Not yet known: %s"
            .formatted(
                sized(incident, incident.lost(), Amounts::lost),
                sized(incident, incident.unknown(), Amounts::unknown)));
    line(
        "Saved",
        "sent to another channel: %s. Of those, paid: %s"
            .formatted(
                sized(incident, incident.rerouted(), Amounts::rerouted),
                sized(incident, incident.saved(), Amounts::saved)));
    line("Guard", "repeats stopped: " + incident.repeatsStopped());
    if (incident.turnedAway() > 0) {
      Stream<String> worth =
          incident.turnedAwayAmounts().stream().map(one -> Money.text(one.total(), one.currency()));
      line(
          "Also",
          "turned away, with no channel to take them: " + sized(incident.turnedAway(), worth));
    }
    if (incident.unguardedFailed() + incident.unguardedRerouted() > 0) {
      line(
          "Also",
          "requests that are not guarded: %s failed, %s sent to another channel"
              .formatted(incident.unguardedFailed(), incident.unguardedRerouted()));
    }
    if (incident.periodOnly()) {
      line("Note", "it reaches beyond these days, and only they are counted");
    }
  }

  private void line(String label, String text) {
    out.printf("  %-8s%s%n", label + ":", Table.plain(text));
  }

  private String when(Incident incident) {
    String start = "from " + time(incident.from());
    String length = RoutingText.span(incident.lengthMs());
    Instant to = incident.to();
    if (to == null) {
      return start + ", " + length + " so far, and not over";
    }
    String ending =
        switch (incident.ending()) {
          case REMOVED -> ", when it was removed from the configuration";
          case UNRECORDED -> " at the latest";
          case BACK, ONGOING -> "";
        };
    return "%s for %s, until %s%s".formatted(start, length, time(to), ending);
  }

  private String time(Instant instant) {
    return RoutingText.time(instant, zone);
  }

  private static String cause(Incident incident) {
    String cause =
        switch (incident.cause()) {
          case PROBES -> "its probes failed";
          case LIVE_TRAFFIC -> "its payments failed";
          case ROUTE_FAILING -> "every payment failed on a route";
          case SUSPENDED -> "it failed on one route, and was kept off it";
          case OPERATOR -> "an operator took it out";
          case MAINTENANCE -> "maintenance";
          case UNRECORDED -> "not recorded";
        };
    return cause
        + (incident.by() == null ? "" : " (" + incident.by() + ")")
        + (incident.reason().isBlank() ? "" : ": " + incident.reason());
  }

  /** Such as {@code 3 (250.00 CNY and 9.00 USD)}. */
  private static String sized(Incident incident, long count, ToLongFunction<Amounts> amount) {
    return sized(
        count,
        incident.amounts().stream()
            .filter(one -> amount.applyAsLong(one) != 0)
            .map(one -> Money.text(amount.applyAsLong(one), one.currency())));
  }

  private static String sized(long count, Stream<String> amounts) {
    StringJoiner money = new StringJoiner(" and ", " (", ")").setEmptyValue("");
    amounts.forEach(money::add);
    return count + money.toString();
  }
}
