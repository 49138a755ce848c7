package dev.switchback.report;

import dev.switchback.incident.Incident;
import dev.switchback.incident.Incidents;
import dev.switchback.reconcile.Run;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Gathers a report, a day at a time, so that no read is long and a short report can overtake. */
record Reporter(Books books, Incidents incidents, Turns turns) {

  /** The configured channels, and the zones of those that have a statement. */
  record Channels(Collection<String> names, Map<String, ZoneId> statementZones) {}

  /** The configured ones, and then those that only the period knows. One may have no name. */
  List<ChannelDays> channels(Period period, Channels configured) {
    Function<String, ChannelDays> empty =
        name -> ChannelDays.empty(name, configured.statementZones().get(name), period);
    Map<String, ChannelDays> channels = new LinkedHashMap<>();
    configured.names().forEach(name -> channels.computeIfAbsent(name, empty));
    for (LocalDate day : period.days()) {
      for (Group group : turns.take(() -> books.attempts(period.startOf(day), period.endOf(day)))) {
        group.addTo(channels.computeIfAbsent(group.channel(), empty).on(day));
      }
    }
    for (Run run : turns.take(() -> books.runs(period.from(), period.to()))) {
      channels.computeIfAbsent(run.channel(), empty).addFees(run);
    }
    return List.copyOf(channels.values());
  }

  List<Incident> incidents(Period period) {
    return turns.take(
        () -> incidents.during(period.startOf(period.from()), period.endOf(period.to())));
  }
}
