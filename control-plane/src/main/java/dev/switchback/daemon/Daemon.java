package dev.switchback.daemon;

import dev.switchback.console.ConsolePart;
import dev.switchback.health.HealthPart;
import dev.switchback.http.AdminServer;
import dev.switchback.http.Routes;
import dev.switchback.ledger.LedgerPart;
import dev.switchback.outbox.OutboxPart;
import dev.switchback.paging.PagingPart;
import dev.switchback.part.DaemonContext;
import dev.switchback.part.DaemonPart;
import dev.switchback.payment.callback.CallbacksPart;
import dev.switchback.payment.resolver.ResolverPart;
import dev.switchback.payment.sync.JournalPart;
import dev.switchback.process.Host;
import dev.switchback.provider.ProvidersPart;
import dev.switchback.reconcile.ReconcilePart;
import dev.switchback.redis.Redis;
import dev.switchback.routing.RoutingPart;
import io.prometheus.client.CollectorRegistry;
import io.prometheus.client.hotspot.MemoryPoolsExports;
import io.prometheus.client.hotspot.StandardExports;
import java.time.Clock;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** The daemon's wiring: its parts, and the HTTP server in front of them. */
public final class Daemon implements AutoCloseable {
  private final Redis redis;
  private final List<DaemonPart> parts;
  private final AdminServer server;

  private Daemon(Config config) {
    redis = Redis.connect(config.redis());
    CollectorRegistry metrics = new CollectorRegistry();
    metrics.register(new StandardExports());
    metrics.register(new MemoryPoolsExports());
    String id = Host.name() + ":" + config.admin().listen().port();
    parts = wire(new DaemonContext(config, redis, metrics, Clock.systemUTC(), id));
    server =
        new AdminServer(
            config.admin(),
            metrics,
            () -> parts.stream().flatMap(part -> part.whyUnready().stream()).toList(),
            routes -> parts.forEach(part -> part.addRoutes(routes)));
  }

  /** In starting order; the parts stop in reverse. */
  private static List<DaemonPart> wire(DaemonContext context) {
    RoutingPart routing = new RoutingPart(context);
    JournalPart journal = new JournalPart(context, routing);
    ProvidersPart providers = new ProvidersPart(context);
    return List.of(
        routing,
        new ConsolePart(routing),
        journal,
        providers,
        new PagingPart(context, routing, journal),
        new HealthPart(context, routing, providers),
        new ResolverPart(context, routing, journal, providers),
        new CallbacksPart(context, providers, journal),
        new OutboxPart(context, routing, journal),
        new ReconcilePart(context, routing, journal, providers),
        new LedgerPart(context, routing, journal));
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

  void check(Config config) {
    parts.forEach(part -> part.check(config));
  }

  public void reconfigure(Config config) {
    server.reconfigure(config.admin());
    parts.forEach(part -> part.reconfigure(config));
  }

  @Override
  public void close() {
    server.close();
    List<DaemonPart> lastFirst = new ArrayList<>(parts);
    Collections.reverse(lastFirst);
    lastFirst.forEach(DaemonPart::close);
    redis.close();
  }
}
