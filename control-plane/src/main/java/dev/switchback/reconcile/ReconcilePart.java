package dev.switchback.reconcile;

import dev.switchback.http.Download;
import dev.switchback.http.Routes;
import dev.switchback.json.Json;
import dev.switchback.part.DaemonContext;
import dev.switchback.part.DaemonPart;
import dev.switchback.part.Leadership;
import dev.switchback.part.Loop;
import dev.switchback.payment.Observations;
import dev.switchback.provider.Providers;
import dev.switchback.sql.Database;
import dev.switchback.statement.StatementConfig;
import io.prometheus.client.Gauge;
import java.time.Clock;
import java.time.Duration;
import java.time.LocalDate;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import redis.clients.jedis.exceptions.JedisException;

/**
 * Makes each channel's daily run on the leader, and counts what is open or late on every daemon.
 */
public final class ReconcilePart implements DaemonPart, Desk {
  private static final Logger LOG = LoggerFactory.getLogger(ReconcilePart.class);
  private static final Duration PAUSE = Duration.ofSeconds(2);

  private final Leadership leadership;
  private final Providers providers;
  private final Clock clock;
  private final Observations observations;
  private final Database database;
  private final Bookings bookings;
  private final SqlRuns runs;
  private final Lock turn = new ReentrantLock(true);
  private final Gauge openDifferences;
  private final Gauge overdueDays;
  private final Loop counting = new Loop("reconciliation counts", PAUSE, this::count);
  private final List<Loop> loops =
      List.of(new Loop("reconciliation", PAUSE, this::runWhatIsDue), counting);
  private final SqlRefundGuard refundGuard;
  private volatile @Nullable Map<String, Long> differences;
  private volatile @Nullable Map<String, Long> overdue;
  private volatile Map<String, StatementConfig> statements;
  private volatile RefundSetup refunds;
  private @Nullable RefundSetup noted;

  public ReconcilePart(
      DaemonContext context,
      Observations observations,
      Providers providers,
      Map<String, StatementConfig> statements,
      RefundSetup refunds) {
    this.providers = providers;
    leadership = context.leadership();
    clock = context.clock();
    this.observations = observations;
    database = context.database();
    this.statements = statements;
    bookings = new SqlBookings(context.database());
    runs = new SqlRuns(context.database());
    refundGuard = new SqlRefundGuard(context.database());
    this.refunds = refunds;
    openDifferences =
        Gauge.build(
                "switchback_reconciliation_open_differences",
                "Differences that nobody has accepted.")
            .labelNames("channel")
            .register(context.metrics());
    overdueDays =
        Gauge.build("switchback_reconciliation_overdue_days", "Days whose run is overdue.")
            .labelNames("channel")
            .register(context.metrics());
  }

  @Override
  public void addRoutes(Routes routes) {
    new ReconciliationRoutes(database, this, new Download(), new SqlDifferencePages(database))
        .addTo(routes);
    new ClosingRoutes(runs, this, clock).addTo(routes);
  }

  @Override
  public List<Loop> loops() {
    return loops;
  }

  private void runWhatIsDue() {
    if (leadership.isLeader()) {
      statements.forEach(this::runWhatIsDue);
    }
  }

  private void runWhatIsDue(String channel, StatementConfig config) {
    for (StatementDay day : dueDays(channel, config).map(DueDays::toTryNow).orElse(List.of())) {
      if (!isClosed(day) && leadership.isLeader()) {
        source(channel, config).ifPresent(source -> run(day, source, null));
      }
    }
  }

  /** Somebody may have closed it meanwhile, or be about to: an upload must not be overwritten. */
  private boolean isClosed(StatementDay day) {
    turn.lock();
    try {
      return runs.find(day.channel(), day.date()).filter(last -> last.run().complete()).isPresent();
    } finally {
      turn.unlock();
    }
  }

  @Override
  public Map<String, StatementConfig> statements() {
    return statements;
  }

  @Override
  public Optional<StatementDay> day(String channel, LocalDate date) {
    return Optional.ofNullable(statements.get(channel))
        .map(config -> new StatementDay(channel, date, config, refunds));
  }

  @Override
  public Runs.Stored run(StatementDay day, StatementSource source, @Nullable String actor) {
    try {
      // What the journal has lost would be a difference.
      observations.commits().catchUp();
    } catch (JedisException e) {
      LOG.debug("reconciling without Redis", e);
    }
    Runs.Stored made =
        new Reconciler(
                bookings,
                runs,
                news -> observations.apply(actor == null ? news : news.by(actor)),
                clock,
                turn)
            .reconcile(day, source, share -> {});
    LOG.info("reconciliation{}: {}", actor == null ? "" : " by " + actor, Json.write(made.run()));
    return made;
  }

  /** Only on a change, so that daemons with different configurations do not undo each other. */
  private void noteRefundGuard() {
    RefundSetup current = refunds;
    if (!current.equals(noted)) {
      refundGuard.note(current.areGuarded(), clock.instant());
      noted = current;
    }
  }

  private void count() {
    noteRefundGuard();
    Map<String, Long> counted = new HashMap<>();
    Map<String, Long> late = new HashMap<>();
    statements.forEach(
        (channel, config) -> {
          long open = runs.openDifferences(channel);
          counted.put(channel, open);
          openDifferences.labels(channel).set((double) open);
          long days = dueDays(channel, config).map(DueDays::overdueDays).orElse(0L);
          late.put(channel, days);
          overdueDays.labels(channel).set((double) days);
        });
    differences = counted;
    overdue = late;
  }

  /** By channel, as last counted; empty while they cannot be. Takes no I/O. */
  public Optional<Map<String, Long>> openDifferences() {
    return Optional.ofNullable(differences).filter(counts -> counting.failure().isEmpty());
  }

  /** As {@link #openDifferences}, of the days whose run is overdue. */
  public Optional<Map<String, Long>> overdueDays() {
    return Optional.ofNullable(overdue).filter(counts -> counting.failure().isEmpty());
  }

  /** Empty for a channel whose statements only come by hand. */
  private Optional<DueDays> dueDays(String channel, StatementConfig config) {
    return source(channel, config)
        .flatMap(source -> bookings.firstPaymentAt())
        .map(first -> new DueDays(channel, config, refunds, first, runs, clock.instant()));
  }

  @Override
  public Optional<StatementSource> source(String channel) {
    return Optional.ofNullable(statements.get(channel)).flatMap(config -> source(channel, config));
  }

  private Optional<StatementSource> source(String channel, StatementConfig config) {
    return StatementSource.daily(config, providers.byChannel().get(channel));
  }

  public void reconfigure(Map<String, StatementConfig> next, RefundSetup refunds) {
    this.refunds = refunds;
    statements = next;
    openDifferences.clear();
    overdueDays.clear();
    loops.forEach(Loop::wake);
  }
}
