package dev.switchback.paging.alert;

import dev.switchback.routing.Status;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** When the alerts about the stores and the gateways fire. One thread shows it each status. */
public final class ProcessAlerts {
  public static final Sight BLIND =
      Sight.blindTo(Alert.REDIS_NEARLY_FULL, Alert.NO_GATEWAY, Alert.JOURNAL_LAGGING);

  private static final Duration LAGGING = Duration.ofSeconds(10);
  private static final String STATUS = "switchback status";

  /** Redis forgets a silent gateway after some minutes. */
  private boolean hasSeenAGateway;

  public Sight look(Status status) {
    List<Page> firing = new ArrayList<>();
    status
        .redis()
        .warning()
        .map(advice -> page(Alert.REDIS_NEARLY_FULL, "Memory: " + status.redis(), advice))
        .ifPresent(firing::add);
    Status.Journal journal = status.journal();
    if (journal.lagMs() > LAGGING.toMillis()) {
      firing.add(
          page(
              Alert.JOURNAL_LAGGING,
              "Changes that wait in Redis: %d, the oldest for %d s"
                  .formatted(journal.backlog(), journal.lagMs() / 1000)));
    }
    hasSeenAGateway |= !status.gateways().isEmpty();
    if (!hasSeenAGateway) {
      return Sight.of(firing).and(Sight.blindTo(Alert.NO_GATEWAY));
    }
    if (status.gateways().stream().noneMatch(Status.Node::live)) {
      firing.add(page(Alert.NO_GATEWAY, "Cause: every gateway has stopped, or cannot reach Redis"));
    }
    return Sight.of(firing);
  }

  /**
   * Only one daemon pages, so it speaks for the others too.
   *
   * @param problem this daemon's own, which it knows without Redis
   * @param hasAnswered the database has, at least once since this daemon started
   */
  public static Sight ofDatabase(
      String daemon, Optional<String> problem, boolean hasAnswered, Optional<Status> status) {
    Map<String, String> causes = new LinkedHashMap<>();
    problem.ifPresent(cause -> causes.put(daemon, cause));
    for (Status.Node node : status.map(Status::daemons).orElse(List.of())) {
      if (node.live() && node.journalProblem() != null) {
        causes.putIfAbsent(node.name(), node.journalProblem());
      }
    }
    if (causes.isEmpty()) {
      // Without Redis nothing is written, so a full disk would seem mended.
      return hasAnswered && status.isPresent()
          ? Sight.of(List.of())
          : Sight.blindTo(Alert.DATABASE_DOWN);
    }
    List<String> details = new ArrayList<>();
    causes.forEach((name, cause) -> details.add("Cause: the daemon " + name + " gets: " + cause));
    details.add("Do not restart Redis: payments would stop until the database is back");
    return Sight.of(List.of(new Page(Alert.DATABASE_DOWN, Map.of(), details, STATUS)));
  }

  private static Page page(Alert alert, String... details) {
    return new Page(alert, Map.of(), List.of(details), STATUS);
  }
}
