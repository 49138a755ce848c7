package dev.switchback.incident;

import dev.switchback.incident.Incident.Cause;
import dev.switchback.incident.Incident.Ending;
import dev.switchback.routing.RouteStatus;
import dev.switchback.routing.Status;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Follows the channels that fail on a route, for which no routing event is written. Each such time
 * is an outage whose reason is the route's name.
 */
final class RouteFaults {
  /** After so long without a look, nobody knows when a fault ended. */
  private static final Duration UNWATCHED = Duration.ofSeconds(30);

  private record Place(String channel, String route) {}

  private long lookedMs;

  /** Those that have just begun or ended. */
  List<Outage> changes(List<Outage> ongoing, Status status) {
    // Only gateways know of these faults, and their silence ends none.
    if (status.gateways().stream().noneMatch(Status.Node::live)) {
      return List.of();
    }
    long nowMs = status.nowMs();
    Ending ending = nowMs - lookedMs < UNWATCHED.toMillis() ? Ending.BACK : Ending.UNRECORDED;
    lookedMs = nowMs;
    Map<Place, Cause> shown = shownBy(status.routes());
    List<Outage> changes = new ArrayList<>();
    for (Outage fault : ongoing) {
      boolean lasts = shown.remove(new Place(fault.channel(), fault.reason())) != null;
      // A new leader's status may be older than its predecessor's.
      if (!lasts && nowMs > fault.fromMs()) {
        changes.add(fault.endedAt(nowMs, ending));
      }
    }
    shown.forEach(
        (place, cause) -> changes.add(begun(place.channel(), place.route(), cause, nowMs)));
    return changes;
  }

  static Outage begun(String channel, String route, Cause cause, long atMs) {
    return new Outage(
        channel, 0, atMs, atMs, Outage.OPEN, cause, route, null, null, Ending.ONGOING);
  }

  private static Map<Place, Cause> shownBy(List<RouteStatus> routes) {
    Map<Place, Cause> shown = new HashMap<>();
    for (RouteStatus route : routes) {
      if (route.observes()) {
        continue;
      }
      if (route.failing()) {
        route
            .serving()
            .forEach(name -> shown.put(new Place(name, route.name()), Cause.ROUTE_FAILING));
      }
      route.suspended().forEach(name -> shown.put(new Place(name, route.name()), Cause.SUSPENDED));
    }
    return shown;
  }
}
