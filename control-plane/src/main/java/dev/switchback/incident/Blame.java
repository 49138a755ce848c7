package dev.switchback.incident;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Which outage an attempt belongs to, by when it began. Outages of several channels overlap, and an
 * attempt can meet them all, but belongs to one: where it failed, or else the first that it
 * avoided.
 */
final class Blame {
  private final Map<String, NavigableMap<Long, Outage>> byChannel = new HashMap<>();

  Blame(List<Outage> outages) {
    for (Outage outage : outages) {
      byChannel
          .computeIfAbsent(outage.channel(), name -> new TreeMap<>())
          .put(outage.fromMs(), outage);
    }
  }

  Optional<Outage> failedIn(Trip trip) {
    return covering(trip.channel(), trip).filter(outage -> trip.result() == Trip.Result.FAULT);
  }

  Optional<Outage> divertedIn(Trip trip) {
    return covering(trip.divertedFrom(), trip);
  }

  /** Where it counts as moved on after "not sent", unless it counts as something else. */
  Optional<Outage> movedIn(Trip trip) {
    if (divertedIn(trip).isPresent() || failedIn(trip).isPresent()) {
      return Optional.empty();
    }
    return trip.left().stream().flatMap(channel -> covering(channel, trip).stream()).findFirst();
  }

  private Optional<Outage> covering(@Nullable String channel, Trip trip) {
    return Optional.ofNullable(byChannel.get(channel))
        .map(outages -> outages.floorEntry(trip.createdMs()))
        .map(Map.Entry::getValue)
        .filter(outage -> trip.createdMs() < outage.toMs());
  }
}
