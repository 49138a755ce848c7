package dev.switchback.payment.resolver;

import dev.switchback.Background;
import dev.switchback.daemon.Config;
import dev.switchback.http.Routes;
import dev.switchback.part.DaemonContext;
import dev.switchback.part.DaemonPart;
import dev.switchback.part.Leadership;
import dev.switchback.part.Loop;
import dev.switchback.payment.LivePayments;
import dev.switchback.payment.ResolverConfig;
import dev.switchback.payment.Source;
import dev.switchback.payment.sync.JournalPart;
import dev.switchback.provider.ProvidersPart;
import dev.switchback.routing.RoutingPart;
import io.prometheus.client.Counter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.jspecify.annotations.Nullable;

/** Runs the resolver on the leader, and takes cancellations on every daemon. */
public final class ResolverPart implements DaemonPart {
  private static final Duration PAUSE = Duration.ofMillis(100);

  private record Setup(ResolverConfig config, Inquiry inquiry) {}

  private final Leadership leadership;
  private final LivePayments live;
  private final ProvidersPart providers;
  private final Counter calls;
  // The resolver bounds how many inquiries run at once.
  private final ExecutorService workers =
      Executors.newCachedThreadPool(Background.threads("resolver inquiry"));
  private final Resolver resolver;
  private volatile Setup setup;
  private @Nullable Loop loop;

  public ResolverPart(
      DaemonContext context, RoutingPart routing, JournalPart journal, ProvidersPart providers) {
    leadership = routing.leadership();
    live = journal.live();
    this.providers = providers;
    calls =
        Counter.build("switchback_resolver_calls_total", "Queries and closes, by their answer.")
            .labelNames("channel", "call", "answer")
            .register(context.metrics());
    resolver =
        new Resolver(
            new SqlQueryQueue(journal.database()), workers, leadership::isLeader, context.clock());
    setup = setup(context.config());
  }

  private Setup setup(Config config) {
    ResolverConfig settings = config.payments().resolver();
    List<StatusSource> sources = new ArrayList<>();
    sources.add(new ProviderStatusSource(providers::providers, settings.queryTimeout()));
    if (settings.hasBackendUrl()) {
      sources.add(new BackendStatusSource(config.payments()));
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
  public void start() {
    loop = Loop.start("resolver", PAUSE, this::dispatch);
  }

  private void dispatch() {
    Setup now = setup;
    boolean everyChannel = now.config().hasBackendUrl();
    if (leadership.isLeader() && (everyChannel || !providers.providers().isEmpty())) {
      resolver.dispatch(
          now.config(),
          now.inquiry(),
          channel -> everyChannel || providers.providers().containsKey(channel));
    }
  }

  @Override
  public void reconfigure(Config config) {
    setup = setup(config);
  }

  @Override
  public void close() {
    if (loop != null) {
      loop.close();
    }
    workers.shutdownNow();
  }
}
