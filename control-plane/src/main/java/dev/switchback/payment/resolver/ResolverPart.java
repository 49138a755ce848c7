package dev.switchback.payment.resolver;

import dev.switchback.Background;
import dev.switchback.http.Routes;
import dev.switchback.part.DaemonContext;
import dev.switchback.part.DaemonPart;
import dev.switchback.part.Leadership;
import dev.switchback.part.Loop;
import dev.switchback.payment.LivePayments;
import dev.switchback.payment.PaymentsConfig;
import dev.switchback.payment.ResolverConfig;
import dev.switchback.payment.Source;
import dev.switchback.provider.Providers;
import io.prometheus.client.Counter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Runs the resolver on the leader, and takes cancellations on every daemon. */
public final class ResolverPart implements DaemonPart {
  private static final Duration PAUSE = Duration.ofMillis(100);

  private record Setup(ResolverConfig config, Inquiry inquiry) {}

  private final Leadership leadership;
  private final LivePayments live;
  private final Providers providers;
  private final Counter calls;
  // The resolver bounds how many inquiries run at once.
  private final ExecutorService workers =
      Executors.newCachedThreadPool(Background.threads("resolver inquiry"));
  private final Resolver resolver;
  private final Loop loop = new Loop("resolver", PAUSE, this::dispatch);
  private volatile Setup setup;

  public ResolverPart(
      DaemonContext context, LivePayments live, Providers providers, PaymentsConfig config) {
    leadership = context.leadership();
    this.live = live;
    this.providers = providers;
    calls =
        Counter.build("switchback_resolver_calls_total", "Queries and closes, by their answer.")
            .labelNames("channel", "call", "answer")
            .register(context.metrics());
    resolver =
        new Resolver(
            new SqlQueryQueue(context.database()), workers, leadership::isLeader, context.clock());
    setup = setup(config);
  }

  private Setup setup(PaymentsConfig config) {
    ResolverConfig settings = config.resolver();
    List<StatusSource> sources = new ArrayList<>();
    sources.add(new ProviderStatusSource(providers::byChannel, settings.queryTimeout()));
    if (settings.hasBackendUrl()) {
      sources.add(new BackendStatusSource(config));
    }
    return new Setup(settings, new Inquiry(sources, live, settings.notFoundGrace(), this::count));
  }

  private void count(String channel, Source call, StatusAnswer answer) {
    calls.labels(channel, call.name().toLowerCase(Locale.ROOT), answer.word()).inc();
  }

  @Override
  public void addRoutes(Routes routes) {
    new CancelRoutes(live, () -> setup.inquiry()).addTo(routes);
  }

  @Override
  public List<Loop> loops() {
    return List.of(loop);
  }

  private void dispatch() {
    Setup now = setup;
    boolean everyChannel = now.config().hasBackendUrl();
    if (leadership.isLeader() && (everyChannel || !providers.byChannel().isEmpty())) {
      resolver.dispatch(
          now.config(),
          now.inquiry(),
          channel -> everyChannel || providers.byChannel().containsKey(channel));
    }
  }

  public void reconfigure(PaymentsConfig config) {
    setup = setup(config);
  }

  @Override
  public void close() {
    loop.close();
    workers.shutdownNow();
  }
}
