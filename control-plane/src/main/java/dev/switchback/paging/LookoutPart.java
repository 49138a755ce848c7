package dev.switchback.paging;

import dev.switchback.health.HealthPart;
import dev.switchback.outbox.OutboxPart;
import dev.switchback.paging.alert.Alert;
import dev.switchback.paging.alert.CredentialsAlert;
import dev.switchback.paging.alert.GuardAlert;
import dev.switchback.paging.alert.JournalAlerts;
import dev.switchback.paging.alert.Outages;
import dev.switchback.paging.alert.Patience;
import dev.switchback.paging.alert.ProcessAlerts;
import dev.switchback.paging.alert.RedisAlert;
import dev.switchback.paging.alert.RoutingAlerts;
import dev.switchback.paging.alert.Sight;
import dev.switchback.part.DaemonContext;
import dev.switchback.payment.sync.JournalPart;
import dev.switchback.reconcile.ReconcilePart;
import dev.switchback.routing.RoutingPart;
import dev.switchback.routing.Status;
import java.time.Clock;
import java.util.Optional;

/** Judges the alerts by what the other parts have last read. Takes no I/O. */
public final class LookoutPart {
  private static final Sight BLIND_WITHOUT_REDIS =
      RoutingAlerts.BLIND
          .and(ProcessAlerts.BLIND)
          .and(GuardAlert.BLIND)
          .and(CredentialsAlert.BLIND);

  private final Clock clock;
  private final String id;
  private final RoutingPart routing;
  private final HealthPart health;
  private final JournalPart journal;
  private final OutboxPart outbox;
  private final ReconcilePart reconcile;
  private final RedisAlert redisAlert;
  private final RoutingAlerts routingAlerts = new RoutingAlerts();
  private final ProcessAlerts processAlerts = new ProcessAlerts();
  private final GuardAlert guardAlert = new GuardAlert();
  private final Patience patience = new Patience();

  public LookoutPart(
      DaemonContext context,
      RoutingPart routing,
      HealthPart health,
      JournalPart journal,
      OutboxPart outbox,
      ReconcilePart reconcile) {
    clock = context.clock();
    id = context.id();
    redisAlert = new RedisAlert(id);
    this.routing = routing;
    this.health = health;
    this.journal = journal;
    this.outbox = outbox;
    this.reconcile = reconcile;
  }

  /** Empty while cut off from Redis, when a daemon knows only how things were. */
  Optional<Status> status() {
    return routing.status().filter(status -> routing.redisFailure().isEmpty());
  }

  Outages.Verdict outages(Status status) {
    return routingAlerts.outages(status);
  }

  /** For one thread. */
  Sight look() {
    Optional<Status> status = status();
    Sight seen =
        redis()
            .and(status.map(this::throughRedis).orElse(BLIND_WITHOUT_REDIS))
            .and(
                ProcessAlerts.ofDatabase(
                    id, journal.problem(), journal.backlogs().isPresent(), status))
            .and(payments())
            .and(bookkeeping());
    return patience.of(seen, clock.instant());
  }

  private Sight throughRedis(Status status) {
    return routingAlerts
        .look(status)
        .and(processAlerts.look(status))
        .and(guardAlert.look(routing.reports(), journal.isRedisUnchecked(), clock.instant()))
        .and(CredentialsAlert.of(health.latestProbes(), status));
  }

  private Sight bookkeeping() {
    return outbox
        .deadLetters()
        .map(JournalAlerts::ofDeadLetters)
        .orElse(Sight.blindTo(Alert.OUTBOX_DEAD_LETTERS))
        .and(
            reconcile
                .overdueDays()
                .map(JournalAlerts::ofOverdueDays)
                .orElse(Sight.blindTo(Alert.RECONCILIATION_MISSED)))
        .and(
            reconcile
                .openDifferences()
                .map(JournalAlerts::ofDifferences)
                .orElse(Sight.blindTo(Alert.RECONCILIATION_DIFFERENCES)));
  }

  private Sight redis() {
    Optional<String> failure = routing.redisFailure().or(routing::shardProblem);
    if (failure.isPresent()) {
      return redisAlert.failed(failure.get(), clock.instant());
    }
    return routing.status().isPresent() ? redisAlert.answered() : Sight.blindTo(Alert.REDIS_DOWN);
  }

  /** The last count stands while the database is down, or Alertmanager's page would run out. */
  private Sight payments() {
    return journal
        .backlogs()
        .map(backlogs -> JournalAlerts.ofBacklogs(backlogs, clock.instant()))
        .map(last -> journal.isCounting() ? last : last.and(JournalAlerts.BLIND_TO_PAYMENTS))
        .orElse(JournalAlerts.BLIND_TO_PAYMENTS);
  }
}
