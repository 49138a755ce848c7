package dev.switchback.payment.sync;

import dev.switchback.daemon.Config;
import dev.switchback.http.Routes;
import dev.switchback.outbox.SqlOutbox;
import dev.switchback.part.DaemonContext;
import dev.switchback.part.DaemonPart;
import dev.switchback.part.Leadership;
import dev.switchback.part.Loop;
import dev.switchback.payment.Backlog;
import dev.switchback.payment.Change;
import dev.switchback.payment.Commits;
import dev.switchback.payment.Journal;
import dev.switchback.payment.LivePayments;
import dev.switchback.payment.Observations;
import dev.switchback.payment.PaymentRoutes;
import dev.switchback.payment.RedisPayments;
import dev.switchback.payment.SettlementRoutes;
import dev.switchback.payment.SqlJournal;
import dev.switchback.routing.RoutingPart;
import dev.switchback.sql.Database;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import redis.clients.jedis.exceptions.JedisException;

/** Keeps the journal in step with Redis, and Redis in step with the journal after a loss. */
public final class JournalPart implements DaemonPart {
  private static final Logger LOG = LoggerFactory.getLogger(JournalPart.class);

  /** Long enough for most payments' claim and answer to meet in one batch, and so in one write. */
  private static final Duration DRAIN_PAUSE = Duration.ofMillis(100);

  private static final Duration LEASE_PAUSE = Duration.ofMillis(250);
  private static final Duration COUNT_PAUSE = Duration.ofSeconds(1);
  private static final int LEASES_AT_ONCE = 1000;

  private final Leadership leadership;
  private final Clock clock;
  private final Database database;
  private final SqlOutbox outbox;
  private final Journal journal;
  private final LivePayments live;
  private final Commits commits;
  private final Observations observations;
  private final Drain drain;
  private final Restoration restoration;
  private final JournalMetrics metrics;
  private final List<Consumer<Change>> listeners = new CopyOnWriteArrayList<>();
  private final List<Loop> loops = new ArrayList<>();
  private volatile Config config;
  private volatile @Nullable Loop drainLoop;
  private final ReplicaWait replicaWait = new ReplicaWait();
  private @Nullable String comparedEpoch;

  public JournalPart(DaemonContext context, RoutingPart routing) {
    config = context.config();
    clock = context.clock();
    leadership = routing.leadership();
    database = new Database(config.database());
    outbox = new SqlOutbox(database, () -> config.outbox().receivers());
    journal = new SqlJournal(database);
    live = new RedisPayments(context.redis());
    commits = new Commits(live, journal, this::hurryDrain);
    observations = new Observations(live, journal, commits);
    SqlJournalLog writer = new SqlJournalLog(database, outbox);
    drain = new Drain(live, writer, clock, this::committed);
    restoration = new Restoration(live, writer);
    metrics = new JournalMetrics(context.metrics(), clock, () -> config.channels().keySet());
    context.metrics().register(metrics);
  }

  public Database database() {
    return database;
  }

  public Journal journal() {
    return journal;
  }

  public Observations observations() {
    return observations;
  }

  public SqlOutbox outbox() {
    return outbox;
  }

  public LivePayments live() {
    return live;
  }

  /** On the leader, the listener hears of each change after its commit. It must return at once. */
  public void onChange(Consumer<Change> listener) {
    listeners.add(listener);
  }

  /** As last counted, about a second ago while the database answers. Takes no I/O. */
  public Optional<Backlog> backlog() {
    return metrics.backlog();
  }

  @Override
  public void addRoutes(Routes routes) {
    new PaymentRoutes(journal, commits, clock).addTo(routes);
    new SettlementRoutes(observations, () -> config.channels().keySet()).addTo(routes);
  }

  @Override
  public void start() {
    drainLoop = Loop.start("journal", DRAIN_PAUSE, this::drainAndVerify);
    loops.add(drainLoop);
    // Apart from the drain, so that leases end and the lag shows while the database is away.
    loops.add(Loop.start("payment leases", LEASE_PAUSE, this::watchRedis));
    loops.add(
        Loop.start("payment counts", COUNT_PAUSE, () -> metrics.readDatabase(journal::backlog)));
  }

  private void drainAndVerify() {
    if (!leadership.isLeader()) {
      return;
    }
    LivePayments.Instance redis = live.instance();
    if (redis.backlog() > 0) {
      boolean emptied = drain.moveBatch(config.payments());
      commits.announce(List.of());
      if (!emptied) {
        hurryDrain();
        return;
      }
    }
    if (!redis.isVerified()) {
      if (config.redis().sentinel() != null && !replicaWait.isOver(redis)) {
        return;
      }
      long restored = restoration.restoreAndVerify(redis, config.payments().retention());
      metrics.countRestored(restored);
      LOG.info("Redis is checked against the journal; attempts restored: {}", restored);
    } else if (!Objects.equals(redis.epoch(), comparedEpoch)) {
      warnIfSplit(redis);
    }
  }

  private void warnIfSplit(LivePayments.Instance redis) {
    boolean split = restoration.belongsToAnotherJournal(redis);
    comparedEpoch = redis.epoch();
    metrics.setSplit(split);
    if (split) {
      LOG.error(
          "Redis was checked against another database than {}, so earlier payments are missing"
              + " here; all daemons of one Redis must share one database",
          config.database());
    }
  }

  private void committed(List<Change> changes) {
    commits.announce(changes);
    for (Change change : changes) {
      metrics.count(change);
      if (change.isConflict()) {
        LOG.error(
            "conflict on {} at {}: {}",
            change.payment().name(),
            change.payment().channel(),
            change.step().detail());
      }
      listeners.forEach(listener -> listener.accept(change));
    }
  }

  private void hurryDrain() {
    Loop loop = drainLoop;
    if (loop != null) {
      loop.wake();
    }
  }

  private void watchRedis() {
    metrics.readRedis(live::instance);
    if (leadership.isLeader()) {
      live.endLeases(LEASES_AT_ONCE);
    }
  }

  @Override
  public void reconfigure(Config config) {
    this.config = config;
  }

  /** Asks Redis each time: a remembered answer would be wrong just after a restart. */
  @Override
  public Optional<String> whyUnready() {
    try {
      return live.instance().isVerified()
          ? Optional.empty()
          : Optional.of(
              "Redis is not yet checked against the journal, which needs the database and, under Sentinel, its replicas");
    } catch (JedisException e) {
      return Optional.of("guarded payments need Redis");
    }
  }

  @Override
  public void close() {
    loops.forEach(Loop::close);
    database.close();
  }
}
