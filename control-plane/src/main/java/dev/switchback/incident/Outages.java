package dev.switchback.incident;

import dev.switchback.incident.Incident.Cause;
import dev.switchback.incident.Incident.Ending;
import dev.switchback.routing.Cause.Kind;
import dev.switchback.routing.ChannelState;
import dev.switchback.routing.RoutingEvent;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** Tells a channel's outages from its events. It goes by states and actions, never by reasons. */
final class Outages {
  /** A channel that fails again so soon was not really back. */
  static final Duration RELAPSE = Duration.ofMinutes(1);

  /** The actions of the events that {@link Gaps} adds. */
  static final String FOUND = "found";

  static final String REMOVED = "removed";

  private Outages() {}

  /** UNKNOWN is full service with no verdict, as at a start or without probes. */
  static boolean isBack(ChannelState state) {
    return state == ChannelState.ACTIVE || state == ChannelState.UNKNOWN;
  }

  /** The events are one channel's, oldest first. */
  static List<Outage> of(List<RoutingEvent> events) {
    List<Outage> outages = new ArrayList<>();
    long backSinceMs = 0;
    for (RoutingEvent event : events) {
      int last = outages.size() - 1;
      boolean isOpen = last >= 0 && outages.get(last).isOpen();
      if (isBack(event.state())) {
        if (isOpen) {
          outages.set(last, outages.get(last).endedAt(event.atMs(), ending(event)));
        }
        if (isOpen || !isBack(event.was()) || isAdded(event)) {
          backSinceMs = event.atMs();
        }
      } else if (!isOpen && last >= 0 && goesOn(outages.get(last), event)) {
        outages.set(last, outages.get(last).reopened());
      } else if (!isOpen) {
        outages.add(begin(event, backSinceMs));
      }
    }
    return outages;
  }

  /**
   * Joins a channel's faults on routes with each other and with its times out of rotation, so that
   * no moment, and so no attempt, is in two outages. Oldest first.
   */
  static List<Outage> joined(List<Outage> outOfRotation, List<Outage> onRoutes) {
    List<Outage> all = new ArrayList<>(outOfRotation);
    all.addAll(onRoutes);
    all.sort(Comparator.comparingLong(Outage::fromMs));
    List<Outage> joined = new ArrayList<>();
    for (Outage next : all) {
      Outage last = joined.isEmpty() ? null : joined.get(joined.size() - 1);
      if (last != null && continues(last, next)) {
        joined.set(joined.size() - 1, join(last, next));
      } else {
        joined.add(last == null ? next : next.notBefore(last.toMs()));
      }
    }
    return joined;
  }

  private static boolean continues(Outage last, Outage next) {
    long gapMs = next.fromMs() - last.toMs();
    return gapMs < 0 || (gapMs < RELAPSE.toMillis() && last.isFault() && next.isFault());
  }

  /** An ejection or failing probes say more than the fault on a route that came before. */
  private static Outage join(Outage first, Outage next) {
    boolean saysMore = next.cause() == Cause.LIVE_TRAFFIC || next.cause() == Cause.PROBES;
    Outage told = first.isOnRoute() && saysMore ? next : first;
    Outage longest = next.toMs() > first.toMs() ? next : first;
    return new Outage(
        first.channel(),
        first.earliestMs(),
        first.fromMs(),
        told.outMs(),
        longest.toMs(),
        told.cause(),
        told.reason(),
        told.reasonCause(),
        told.by(),
        longest.ending());
  }

  private static boolean isAdded(RoutingEvent event) {
    return FOUND.equals(event.action()) || REMOVED.equals(event.action());
  }

  private static Outage begin(RoutingEvent event, long backSinceMs) {
    long atMs = event.atMs();
    return new Outage(
        event.channel(),
        backSinceMs,
        atMs,
        atMs,
        Outage.OPEN,
        cause(event),
        event.reason(),
        event.cause(),
        event.by(),
        Ending.ONGOING);
  }

  private static boolean goesOn(Outage ended, RoutingEvent event) {
    boolean isSoon = event.atMs() - ended.toMs() < RELAPSE.toMillis();
    // An emptied Redis shows every channel as back, until a node has given it the state again.
    boolean wasNeverBack = ended.ending() == Ending.UNRECORDED && !"degrade".equals(event.action());
    return isSoon && (wasNeverBack || (ended.isFault() && Outage.isFault(cause(event))));
  }

  private static Cause cause(RoutingEvent event) {
    return switch (event.state()) {
      case FORCED_OFF -> Cause.OPERATOR;
      case MAINTENANCE -> Cause.MAINTENANCE;
      case DEGRADED -> {
        if (isEjection(event)) {
          yield Cause.LIVE_TRAFFIC;
        }
        yield event.action() == null && isBack(event.was()) ? Cause.PROBES : Cause.UNRECORDED;
      }
      default -> Cause.UNRECORDED;
    };
  }

  /** One that a node gave back to an emptied Redis has no action, and an old event no cause. */
  private static boolean isEjection(RoutingEvent event) {
    return "eject".equals(event.action())
        || (event.cause() != null && event.cause().kind() == Kind.EJECTED);
  }

  private static Ending ending(RoutingEvent event) {
    if (REMOVED.equals(event.action())) {
      return Ending.REMOVED;
    }
    // A Redis that did not know the channel was out has lost events.
    return FOUND.equals(event.action()) || isBack(event.was()) ? Ending.UNRECORDED : Ending.BACK;
  }
}
