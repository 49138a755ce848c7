package dev.switchback.incident;

import dev.switchback.part.DaemonContext;
import dev.switchback.part.DaemonPart;
import dev.switchback.routing.RoutingPart;
import java.util.List;

/** Keeps the routing events in the journal, and tells the incidents from them. */
public final class IncidentsPart implements DaemonPart {
  public IncidentsPart(DaemonContext context, RoutingPart routing) {}

  public Incidents incidents() {
    return (start, end) -> List.of();
  }
}
