package dev.switchback.payment.sync;

import dev.switchback.Unavailable;
import dev.switchback.http.Download;
import dev.switchback.http.Routes;
import dev.switchback.outbox.SqlOutbox;
import dev.switchback.part.DaemonContext;
import dev.switchback.part.DaemonPart;
import dev.switchback.part.Leadership;
import dev.switchback.part.Loop;
import dev.switchback.payment.Askable;
import dev.switchback.payment.AttemptKind;
import dev.switchback.payment.Backlog;
import dev.switchback.payment.Commits;
import dev.switchback.payment.Instance;
import dev.switchback.payment.Journal;
import dev.switchback.payment.Keeping;
import dev.switchback.payment.LivePayments;
import dev.switchback.payment.Observations;
import dev.switchback.payment.Partition;
import dev.switchback.payment.PaymentRoutes;
import dev.switchback.payment.PaymentsConfig;
import dev.switchback.payment.RecallRoutes;
import dev.switchback.payment.RedisPayments;
import dev.switchback.payment.Round;
import dev.switchback.payment.SettlementRoutes;
import dev.switchback.payment.SqlHistories;
import dev.switchback.payment.SqlJournal;
import dev.switchback.payment.SqlReferences;
import dev.switchback.provider.Providers;
import dev.switchback.sql.Database;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import redis.clients.jedis.exceptions.JedisException;

/** Connects the payments in Redis with the journal, serves both, and keeps them in step. */
public final class JournalPart implements DaemonPart {
  /** Long enough for most payments' claim and answer to meet in one batch, and so in one write. */
  private static final Duration DRAIN_PAUSE = Duration.ofMillis(100);

  private static final Duration LEASE_PAUSE = Duration.ofMillis(250);
  private static final Duration CLUSTER_LEASE_PAUSE = Duration.ofSeconds(1);
  private static final Duration ATTACH_PAUSE = Duration.ofMillis(250);
  private static final Duration COUNT_PAUSE = Duration.ofSeconds(1);
  private static final Duration COPY_PAUSE = Duration.ofMillis(50);
  private static final int LEASES_AT_ONCE = 1000;

  /** Longer than a dead leader's lease, after which a daemon of this format has taken over. */
  private static final Duration TAKEOVER = Duration.ofSeconds(5);

  private final Leadership leadership;
  private final Clock clock;
  private final Instant startedAt;
  private final Duration drainPause;
  private final Journal journal;
  private final LivePayments live;
  private final Commits commits;
  private final Observations observations;
  private final JournalSync sync;
  private final JournalMetrics metrics;
  private final Database database;
  private final SqlReferences references;
  private final Loop draining = new Loop("journal", Duration.ZERO, this::syncOrPause);
  private final Loop counting = new Loop("payment counts", COUNT_PAUSE, this::watchDatabase);
  private final List<Loop> loops;
  private final Providers providers;
  private volatile PaymentsConfig config;
  private volatile Set<String> channels;
  private volatile boolean wasReady;
  private boolean hasAllReferences;

  public JournalPart(
      DaemonContext context,
      SqlOutbox outbox,
      boolean underSentinel,
      PaymentsConfig config,
      Set<String> channels,
      Providers providers) {
    this.providers = providers;
    this.config = config;
    this.channels = channels;
    clock = context.clock();
    startedAt = clock.instant();
    leadership = context.leadership();
    database = context.database();
    journal = new SqlJournal(database);
    references = new SqlReferences(database);
    live = RedisPayments.of(context.redis(), journal);
    boolean isCluster = context.redis().isCluster();
    drainPause = isCluster ? JournalSync.FULL_ROUND : DRAIN_PAUSE;
    commits = new Commits(live, journal);
    observations = new Observations(live, journal, commits);
    metrics = new JournalMetrics(context.metrics(), clock, () -> this.channels);
    context.metrics().register(metrics);
    JournalLog log = new SqlJournalLog(context.database(), outbox);
    CheckLog checks = new SqlCheckLog(context.database());
    sync =
        new JournalSync(
            live, log, checks, leadership::isLeader, commits, metrics, underSentinel, clock);
    Attaching attaching =
        new Attaching(
            new SqlUnclaimed(context.database(), outbox),
            observations,
            this::usesReferences,
            clock);
    loops =
        List.of(
            draining,
            // Apart from the drain, so that leases end and the lag shows while the database is
            // away.
            new Loop(
                "payment leases", isCluster ? CLUSTER_LEASE_PAUSE : LEASE_PAUSE, this::watchRedis),
            new Loop("unclaimed successes", ATTACH_PAUSE, () -> whileLeading(attaching::step)),
            new Loop("older references", COPY_PAUSE, () -> whileLeading(this::copyReferences)),
            counting);
  }

  public Journal journal() {
    return journal;
  }

  public Observations observations() {
    return observations;
  }

  public LivePayments live() {
    return live;
  }

  /** As last counted, about a second ago while the database answers. Takes no I/O. */
  public Optional<Map<AttemptKind, Backlog>> backlogs() {
    return metrics.backlogs();
  }

  /** Whether {@link #backlogs} is current. */
  public boolean isCounting() {
    return counting.failure().isEmpty();
  }

  /** Whether Redis, or a partition, took no claims when last read. Takes no I/O. */
  public boolean isRedisUnchecked() {
    return metrics.isRedisUnchecked();
  }

  /** Why this daemon cannot write or read the journal. Takes no I/O. */
  public Optional<String> problem() {
    return Stream.of(draining, counting)
        .flatMap(loop -> loop.failure().stream())
        .filter(failure -> !(failure instanceof JedisException || failure instanceof Unavailable))
        .map(database::describe)
        .findFirst();
  }

  @Override
  public void addRoutes(Routes routes) {
    new PaymentRoutes(
            new SqlHistories(database), references::isCopying, commits, new Download(), clock)
        .addTo(routes);
    new RecallRoutes(journal, () -> config.retention()).addTo(routes);
    new SettlementRoutes(observations, () -> channels).addTo(routes);
  }

  @Override
  public List<Loop> loops() {
    return loops;
  }

  private void syncOrPause() {
    PaymentsConfig now = config;
    Keeping keeping = new Keeping(now.retention(), new Askable(now, providers.byChannel())::has);
    boolean behind = leadership.isLeader() && sync.step(now, keeping);
    if (!behind) {
      commits.awaitWaiter(drainPause);
    }
  }

  private boolean usesReferences(String channel) {
    return config.referenceField() != null || live.hasReferences(channel);
  }

  private void whileLeading(Runnable work) {
    if (leadership.isLeader()) {
      work.run();
    }
  }

  private void copyReferences() {
    hasAllReferences = hasAllReferences || references.copyOlder();
  }

  private void watchDatabase() {
    metrics.readDatabase(
        () -> {
          database.requireInPlace();
          return journal.backlogs();
        });
  }

  private void watchRedis() {
    Round round = new Round();
    Map<Partition, Instance> answering = round.instances(live.partitions());
    metrics.readRedis(answering, round.failures().isEmpty());
    if (leadership.isLeader()) {
      answering.keySet().forEach(one -> round.ask(one, () -> one.endLeases(LEASES_AT_ONCE)));
    }
    round.throwIfAllFailed(live.partitions());
  }

  public void reconfigure(PaymentsConfig config, Set<String> channels) {
    this.config = config;
    this.channels = channels;
  }

  /**
   * Asks Redis each time: a remembered answer would be wrong just after a restart. A shard that is
   * down, or is checked again, leaves it ready, for the other shards' payments need a daemon.
   */
  @Override
  public Optional<String> whyUnready() {
    Map<Partition, Instance> answering = new Round().instances(live.partitions());
    if (answering.isEmpty()) {
      return Optional.of("guarded payments need Redis");
    }
    if (wasReady && answering.values().stream().anyMatch(Instance::isVerified)) {
      return Optional.empty();
    }
    boolean mayFollow = !leadership.isLeader() && clock.instant().isAfter(startedAt.plus(TAKEOVER));
    Optional<String> why =
        answering.values().stream()
            .filter(redis -> !redis.isVerified() && !(mayFollow && redis.isLedInFormat1()))
            .findFirst()
            .map(
                redis ->
                    "Redis is not yet checked against the journal, which needs the database, the gateways' claims and, under Sentinel, its replicas"
                        + (redis.mayEvictAnything()
                            ? "; with maxmemory-policy "
                                + redis.policy()
                                + ", each eviction starts it again"
                            : ""));
    wasReady = wasReady || why.isEmpty();
    return why;
  }
}
