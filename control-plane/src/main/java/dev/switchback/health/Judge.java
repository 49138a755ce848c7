package dev.switchback.health;

import dev.switchback.json.Json;
import dev.switchback.routing.ChannelDetail;
import dev.switchback.routing.Ejection;
import dev.switchback.routing.Restore;
import dev.switchback.routing.RoutingState;
import dev.switchback.routing.Verdict;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Turns the published routing table and the daemons' votes into the next table. It remembers
 * nothing, so a restart or a change of leader loses nothing.
 */
record Judge(Monitor monitor, Voters voters) {

  record Ruling(Map<String, Verdict> verdicts, Map<String, ChannelDetail> details) {}

  /** Every daemon does this before it votes, to count for the stage that the leader is at. */
  void follow(Map<String, Verdict> verdicts) {
    verdicts.forEach((channel, verdict) -> monitor.follow(channel, remembered(verdict)));
  }

  Ruling decide(RoutingState routing, Instant now) {
    Ruling ruling = new Ruling(new LinkedHashMap<>(), new LinkedHashMap<>());
    for (Map.Entry<String, Schedule> channel : monitor.schedules().entrySet()) {
      String name = channel.getKey();
      Assessment next = assess(name, new HealthMachine(channel.getValue()), routing, now);
      ruling.verdicts().put(name, verdict(name, next, routing, now));
      ruling.details().put(name, next.detail());
    }
    return ruling;
  }

  private Assessment assess(
      String channel, HealthMachine machine, RoutingState routing, Instant now) {
    Verdict published = routing.verdicts().get(channel);
    Health health = published == null ? Health.unknown(now) : remembered(published);
    if (routing.unansweredRestore(channel).isPresent()) {
      health = health.restored(now);
    }
    List<ProbeReport> reports = voters.reportsOf(channel);
    Optional<Ejection> ejection = routing.unansweredEjection(channel);
    Health next =
        ejection.isPresent()
            ? machine.ejected(health, ejection.get().reason(), now)
            : machine.next(health, Evidence.of(reports, health), now);
    return new Assessment(machine, next, Evidence.of(reports, next));
  }

  private static Verdict verdict(
      String channel, Assessment next, RoutingState routing, Instant now) {
    Optional<Verdict> published = Optional.ofNullable(routing.verdicts().get(channel));
    Health health = next.health();
    Assessment.Why why = next.why(now);
    return new Verdict(
        health.state(),
        next.machine().factor(health, next.evidence(), now),
        why.reason(),
        health.since().toEpochMilli(),
        health.liveOnly(),
        routing
            .unansweredEjection(channel)
            .map(Ejection::id)
            .or(() -> published.map(Verdict::ejectionId))
            .orElse(null),
        routing
            .unansweredRestore(channel)
            .map(Restore::id)
            .or(() -> published.map(Verdict::restoreId))
            .orElse(null),
        Json.write(health),
        why.cause());
  }

  private static Health remembered(Verdict verdict) {
    if (verdict.memory() != null) {
      return Json.read(verdict.memory(), Health.class);
    }
    Instant since = Instant.ofEpochMilli(verdict.sinceMs());
    return new Health(
        verdict.state(),
        since,
        since,
        null,
        0,
        0,
        verdict.liveOnly(),
        verdict.reason(),
        verdict.cause());
  }
}
