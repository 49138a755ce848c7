package dev.switchback.report;

import dev.switchback.incident.Incident;
import dev.switchback.incident.Incidents;
import dev.switchback.reconcile.Run;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Gathers a report, a day at a time, so that no read is long and a short report can overtake. */
record Reporter(Books books, Incidents incidents, Turns turns) {

  /** The configured ones, and then those that only the period knows. One may have no name. */
  List<ChannelDays> channels(Period period, ReportSetup setup) {
    Function<String, ChannelDays> empty =
        name -> ChannelDays.empty(name, setup.statementZones().get(name), period);
    Map<String, ChannelDays> channels = new LinkedHashMap<>();
    setup.channels().forEach(name -> channels.computeIfAbsent(name, empty));
    for (LocalDate day : period.days()) {
      for (Group group : turns.take(() -> books.attempts(period.startOf(day), period.endOf(day)))) {
        group.addTo(channels.computeIfAbsent(group.channel(), empty).on(day));
      }
    }
    for (Run run : turns.take(() -> books.runs(period.from(), period.to()))) {
      channels.computeIfAbsent(run.channel(), empty).addFees(run);
    }
    if (!setup.requestsNameCurrency()) {
      channels.values().forEach(ChannelDays::nameItsOnlyCurrency);
    }
    return List.copyOf(channels.values());
  }

  ApprovalGains gains(Period period, ReportSetup setup) {
    List<Shifted> groups = new ArrayList<>();
    for (LocalDate day : period.days()) {
      groups.addAll(turns.take(() -> books.shifted(period.startOf(day), period.endOf(day))));
    }
    return ApprovalGains.of(setup.routes(), groups);
  }

  List<Incident> incidents(Period period) {
    return turns.take(
        () -> incidents.during(period.startOf(period.from()), period.endOf(period.to())));
  }
}
