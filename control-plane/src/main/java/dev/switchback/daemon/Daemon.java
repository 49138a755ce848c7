package dev.switchback.daemon;

import dev.switchback.approval.ApprovalPart;
import dev.switchback.console.ConsolePart;
import dev.switchback.health.HealthPart;
import dev.switchback.http.AdminServer;
import dev.switchback.http.Routes;
import dev.switchback.incident.IncidentsPart;
import dev.switchback.ledger.LedgerPart;
import dev.switchback.outbox.OutboxPart;
import dev.switchback.paging.LookoutPart;
import dev.switchback.paging.PagingPart;
import dev.switchback.part.DaemonContext;
import dev.switchback.part.DaemonPart;
import dev.switchback.payment.RoomPart;
import dev.switchback.payment.callback.CallbacksPart;
import dev.switchback.payment.resolver.ResolverPart;
import dev.switchback.payment.sync.JournalPart;
import dev.switchback.process.Host;
import dev.switchback.provider.Providers;
import dev.switchback.provider.ProvidersPart;
import dev.switchback.reconcile.ReconcilePart;
import dev.switchback.redis.Redis;
import dev.switchback.replica.ReplicaPart;
import dev.switchback.report.ReportPart;
import dev.switchback.routing.RedisLease;
import dev.switchback.routing.RoutingPart;
import dev.switchback.routing.StandInPart;
import dev.switchback.sql.Database;
import dev.switchback.tally.TallyPart;
import io.prometheus.client.CollectorRegistry;
import io.prometheus.client.hotspot.MemoryPoolsExports;
import io.prometheus.client.hotspot.StandardExports;
import java.time.Clock;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/** The daemon's wiring: its parts, and the HTTP server in front of them. */
public final class Daemon implements AutoCloseable {
  private final DaemonContext context;
  private final Providers providers;
  private final RoutingPart routing;
  private final OutboxPart outbox;
  private final JournalPart journal;
  private final PagingPart paging;
  private final HealthPart health;
  private final ApprovalPart approval;
  private final ResolverPart resolver;
  private final CallbacksPart callbacks;
  private final ReconcilePart reconcile;
  private final LedgerPart ledger;
  private final ReportPart report;
  private final List<DaemonPart> parts;
  private final AdminServer server;

  private Daemon(Config config) {
    Redis redis = Redis.connect(config.redis());
    CollectorRegistry metrics = new CollectorRegistry();
    metrics.register(new StandardExports());
    metrics.register(new MemoryPoolsExports());
    String id = Host.name() + ":" + config.admin().listen().port();
    RedisLease lease = new RedisLease(redis, id);
    Database database = new Database(config.database());
    StandInPart leadership = new StandInPart(lease, redis, database, id);
    context = new DaemonContext(redis, database, leadership, metrics, Clock.systemUTC(), id);
    providers = new Providers(context.clock());
    providers.configure(config.providers());

    routing =
        new RoutingPart(context, lease, config.dataDir(), config.topology(), this::journalProblem);
    outbox = new OutboxPart(context, config.outbox());
    boolean underSentinel = config.redis().sentinel() != null;
    journal =
        new JournalPart(
            context,
            outbox.outbox(),
            underSentinel,
            config.payments(),
            config.channels().keySet(),
            providers);
    health = new HealthPart(context, routing, providers, config.health(), config.probes());
    approval = new ApprovalPart(context, routing, providers, config.topology(), config.payments());
    resolver =
        new ResolverPart(
            context, journal.observations(), providers, config.topology(), config.payments());
    callbacks = new CallbacksPart(context, providers, journal.observations());
    reconcile =
        new ReconcilePart(
            context,
            journal.observations(),
            providers,
            config.statements(),
            config.forReconciling());
    LookoutPart lookout = new LookoutPart(context, routing, health, journal, outbox, reconcile);
    paging = new PagingPart(context, lookout, config.paging());
    ledger =
        new LedgerPart(
            context, journal.journal(), journal.live(), outbox.outbox(), config.ledger());
    IncidentsPart incidents = new IncidentsPart(context, routing);
    report =
        new ReportPart(
            context,
            journal.observations().commits(),
            incidents.incidents(),
            config.forReporting());
    // In starting order; they stop in reverse.
    parts =
        List.of(
            routing,
            leadership,
            new ConsolePart(routing),
            journal,
            new RoomPart(context),
            new ReplicaPart(context),
            new ProvidersPart(context, providers),
            paging,
            health,
            approval,
            resolver,
            callbacks,
            outbox,
            reconcile,
            incidents,
            new TallyPart(context),
            report,
            ledger);
    server =
        new AdminServer(
            config.admin(),
            metrics,
            () -> parts.stream().flatMap(part -> part.whyUnready().stream()).toList(),
            routes -> parts.forEach(part -> part.addRoutes(routes)));
  }

  private Optional<String> journalProblem() {
    return journal.problem();
  }

  public static Daemon start(Config config) {
    Daemon daemon = new Daemon(config);
    daemon.server.start();
    daemon.parts.forEach(DaemonPart::start);
    return daemon;
  }

  public List<Routes.Endpoint> endpoints() {
    return server.endpoints();
  }

  /** Refuses what {@link #reconfigure} could not take up whole. Changes nothing. */
  void check(Config config) {
    providers.check(config.providers());
    CaFiles.requireUsable(config);
  }

  public void reconfigure(Config config) {
    server.reconfigure(config.admin());
    routing.reconfigure(config.topology());
    journal.reconfigure(config.payments(), config.channels().keySet());
    providers.configure(config.providers());
    paging.reconfigure(config.paging());
    health.reconfigure(config.health(), config.probes());
    approval.reconfigure(config.topology(), config.payments());
    resolver.reconfigure(config.topology(), config.payments());
    callbacks.startCountersAtZero();
    outbox.reconfigure(config.outbox());
    reconcile.reconfigure(config.statements(), config.forReconciling());
    report.reconfigure(config.forReporting());
    ledger.reconfigure(config.ledger());
  }

  @Override
  public void close() {
    server.close();
    List<DaemonPart> lastFirst = new ArrayList<>(parts);
    Collections.reverse(lastFirst);
    lastFirst.forEach(DaemonPart::close);
    context.database().close();
    context.redis().close();
  }
}
