package dev.switchback.incident;

import dev.switchback.part.DaemonContext;
import dev.switchback.part.DaemonPart;
import dev.switchback.part.Loop;
import dev.switchback.routing.RedisHistory;
import dev.switchback.routing.RoutingPart;
import dev.switchback.routing.Status;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import redis.clients.jedis.exceptions.JedisException;

/**
 * Keeps the routing events and the faults on routes in the journal, and tells the incidents from
 * them.
 */
public final class IncidentsPart implements DaemonPart {
  private static final Logger LOG = LoggerFactory.getLogger(IncidentsPart.class);
  private static final Duration PAUSE = Duration.ofSeconds(1);

  private final DaemonContext context;
  private final RoutingPart routing;
  private final RedisHistory history;
  private final SqlEvents events;
  private final SqlRouteFaults storedFaults;
  private final RouteFaults faults = new RouteFaults();
  private final Gaps gaps = new Gaps();
  private final Loop loop = new Loop("routing history", PAUSE, this::round);

  public IncidentsPart(DaemonContext context, RoutingPart routing) {
    this.context = context;
    this.routing = routing;
    history = new RedisHistory(context.redis());
    events = new SqlEvents(context.database());
    storedFaults = new SqlRouteFaults(context.database());
    routing.onChange(loop::wake);
  }

  /** With every event up to the moment of asking, on any daemon. */
  public Incidents incidents() {
    Incidents stored = new SqlIncidents(context.database(), context.clock());
    return (start, end) -> {
      try {
        routing.store().catchUp();
        copyEvents();
      } catch (JedisException e) {
        LOG.debug("incidents are told from the events that the journal has", e);
      }
      return stored.during(start, end);
    };
  }

  @Override
  public List<Loop> loops() {
    return List.of(loop);
  }

  private void round() {
    if (!context.leadership().isLeader()) {
      return;
    }
    // The status first, so that the events are at least as new.
    Optional<Status> status = routing.status();
    copyEvents();
    status.ifPresent(
        now -> gaps.find(events.lastByChannel(), now.channels(), now.nowMs()).forEach(events::add));
    status.ifPresent(
        now -> faults.changes(storedFaults.ongoing(), now).forEach(storedFaults::save));
  }

  /**
   * Each copy is of the whole stream, so a journal that has the newest event has the others. No
   * cursor is kept that a lost Redis, a restored journal or another leader could make wrong.
   */
  private void copyEvents() {
    if (!history.entries(1).stream().allMatch(events::has)) {
      events.add(history.entries(Integer.MAX_VALUE));
    }
  }
}
