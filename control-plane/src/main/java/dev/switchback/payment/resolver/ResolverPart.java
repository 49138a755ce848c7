package dev.switchback.payment.resolver;

import dev.switchback.Background;
import dev.switchback.http.Routes;
import dev.switchback.part.DaemonContext;
import dev.switchback.part.DaemonPart;
import dev.switchback.part.Leadership;
import dev.switchback.part.Loop;
import dev.switchback.payment.Askable;
import dev.switchback.payment.AttemptKind;
import dev.switchback.payment.Histories;
import dev.switchback.payment.Observations;
import dev.switchback.payment.OrderRoutes;
import dev.switchback.payment.Outcome;
import dev.switchback.payment.PaymentsConfig;
import dev.switchback.payment.ProviderSuccess;
import dev.switchback.payment.ResolverConfig;
import dev.switchback.payment.Source;
import dev.switchback.payment.SqlHistories;
import dev.switchback.payment.SqlParts;
import dev.switchback.payment.SqlStuckRefunds;
import dev.switchback.provider.Order;
import dev.switchback.provider.Provider;
import dev.switchback.provider.Providers;
import dev.switchback.routing.config.Topology;
import io.prometheus.client.Counter;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Runs the resolver on the leader, and serves gateways and operators on every daemon. */
public final class ResolverPart implements DaemonPart {
  private static final Duration PAUSE = Duration.ofMillis(100);

  private record Setup(PaymentsConfig config, Inquiry inquiry) {}

  private final Leadership leadership;
  private final Clock clock;
  private final Observations observations;
  private final Neighbours neighbours;
  private final Providers providers;
  private final SqlStuckRefunds stuck;
  private final SqlParts parts;
  private final Histories histories;
  private final Counter calls;
  // The resolver bounds how many inquiries run at once.
  private final ExecutorService workers =
      Executors.newCachedThreadPool(Background.threads("resolver inquiry"));
  private final Resolver resolver;
  private final Loop loop = new Loop("resolver", PAUSE, this::dispatch);
  private volatile Setup setup;

  public ResolverPart(
      DaemonContext context,
      Observations observations,
      Providers providers,
      Topology topology,
      PaymentsConfig config) {
    leadership = context.leadership();
    clock = context.clock();
    this.observations = observations;
    neighbours =
        new SqlNeighbours(
            context.database(), observations.commits(), observations.live()::hasReferences);
    this.providers = providers;
    stuck = new SqlStuckRefunds(context.database());
    parts = new SqlParts(context.database());
    calls =
        Counter.build(
                "switchback_resolver_calls_total",
                "Queries, closes and control queries, by their answer.")
            .labelNames("channel", "call", "answer")
            .register(context.metrics());
    resolver =
        new Resolver(
            new SqlQueryQueue(context.database()),
            observations.live()::letGo,
            workers,
            leadership::isLeader,
            clock);
    setup = setup(topology, config);
    histories = new SqlHistories(context.database(), attempt -> setup.inquiry().reach(attempt));
  }

  private Setup setup(Topology topology, PaymentsConfig config) {
    ResolverConfig settings = config.resolver();
    List<StatusSource> service =
        Stream.of(AttemptKind.values())
            .filter(kind -> Askable.hasUrl(config, kind))
            .<StatusSource>map(kind -> new BackendStatusSource(config, kind))
            .toList();
    Function<Provider, StatusSource> asking =
        provider -> new ProviderStatusSource(provider, settings.queryTimeout(), clock);
    Supplier<Map<String, StatusSource>> atProviders =
        () -> {
          Map<String, StatusSource> sources = new TreeMap<>();
          providers
              .byChannel()
              .forEach((channel, provider) -> sources.put(channel, asking.apply(provider)));
          return sources;
        };
    Function<String, List<StatusSource>> sourcesOf =
        channel ->
            Stream.concat(
                    Stream.ofNullable(providers.byChannel().get(channel)).map(asking),
                    service.stream())
                .toList();
    OtherProviders others =
        new OtherProviders(neighbours, atProviders, topology.payRoutes(), this::count);
    Witnesses witnesses = new Witnesses(neighbours, others, this::count, System::nanoTime);
    Questioner questioner =
        new Questioner(
            sourcesOf,
            new Confusion(
                neighbours,
                kind ->
                    (kind == AttemptKind.REFUND
                            ? config.refunds().referenceField()
                            : config.referenceField())
                        != null),
            witnesses,
            settings.notFoundGrace(),
            clock,
            this::count);
    return new Setup(
        config, new Inquiry(questioner, observations::apply, stuck::mark, this::bookPaid));
  }

  private List<Outcome> bookPaid(String channel, Order paid) {
    return new ProviderSuccess(
            observations, parts, clock, Source.QUERY, providers.byChannel(), channel)
        .book(paid);
  }

  private void count(String channel, String call, StatusAnswer answer) {
    calls.labels(channel, call, answer.word()).inc();
  }

  @Override
  public void addRoutes(Routes routes) {
    Places places = new Places();
    new GatewayRoutes(observations, () -> setup.inquiry(), places).addTo(routes);
    new CancelRoutes(observations, () -> setup.inquiry(), places).addTo(routes);
    new OrderRoutes(histories, observations.commits()).addTo(routes);
  }

  @Override
  public List<Loop> loops() {
    return List.of(loop);
  }

  private void dispatch() {
    Setup now = setup;
    Askable askable = new Askable(now.config(), providers.byChannel());
    if (leadership.isLeader() && askable.hasAny()) {
      resolver.dispatch(now.config(), now.inquiry(), askable::has);
    }
  }

  public void reconfigure(Topology topology, PaymentsConfig config) {
    setup = setup(topology, config);
  }

  @Override
  public void close() {
    loop.close();
    workers.shutdownNow();
  }
}
