package dev.switchback.incident;

import dev.switchback.routing.ChannelState;
import dev.switchback.routing.RoutingEvent;
import java.util.ArrayList;
import java.util.List;

/** Builds the history of the channel bank. Times are in seconds. */
final class Events {
  private final List<RoutingEvent> events = new ArrayList<>();
  private ChannelState state = ChannelState.UNKNOWN;

  Events at(long second, ChannelState next) {
    return at(second, next, null);
  }

  Events at(long second, ChannelState next, String action) {
    String by = action == null ? null : "ann";
    String why = "reason at " + second;
    events.add(
        new RoutingEvent(
            second * 1000,
            "bank",
            state,
            next,
            null,
            null,
            null,
            null,
            null,
            null,
            action,
            by,
            why,
            null));
    state = next;
    return this;
  }

  Events redisIsEmptied() {
    state = ChannelState.UNKNOWN;
    return this;
  }

  Events add(List<RoutingEvent> more) {
    events.addAll(more);
    return this;
  }

  RoutingEvent last() {
    return events.get(events.size() - 1);
  }

  List<Outage> outages() {
    return Outages.of(events);
  }

  List<String> told() {
    return outages().stream()
        .map(
            outage ->
                "%s %d-%s %s"
                    .formatted(
                        outage.cause().word(),
                        outage.outMs() / 1000,
                        outage.isOpen() ? "" : outage.toMs() / 1000,
                        outage.ending().word()))
        .toList();
  }
}
