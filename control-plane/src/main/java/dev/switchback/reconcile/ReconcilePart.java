package dev.switchback.reconcile;

import static java.util.Objects.requireNonNull;

import dev.switchback.daemon.Config;
import dev.switchback.http.Routes;
import dev.switchback.json.Json;
import dev.switchback.part.DaemonContext;
import dev.switchback.part.DaemonPart;
import dev.switchback.part.Leadership;
import dev.switchback.part.Loop;
import dev.switchback.payment.sync.JournalPart;
import dev.switchback.provider.ProvidersPart;
import dev.switchback.routing.RoutingPart;
import dev.switchback.routing.config.ChannelConfig;
import io.prometheus.client.Gauge;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Makes each channel's daily run on the leader, and counts what is open or late on every daemon.
 */
public final class ReconcilePart implements DaemonPart {
  private static final Logger LOG = LoggerFactory.getLogger(ReconcilePart.class);
  private static final Duration PAUSE = Duration.ofSeconds(2);

  private final Leadership leadership;
  private final ProvidersPart providers;
  private final Clock clock;
  private final Bookings bookings;
  private final SqlRuns runs;
  private final Reconciler reconciler;
  private final Gauge openDifferences;
  private final Gauge overdueDays;
  private final List<Loop> loops = new ArrayList<>();
  private volatile Config config;

  public ReconcilePart(
      DaemonContext context, RoutingPart routing, JournalPart journal, ProvidersPart providers) {
    this.providers = providers;
    leadership = routing.leadership();
    clock = context.clock();
    config = context.config();
    bookings = new SqlBookings(journal.database());
    runs = new SqlRuns(journal.database());
    reconciler = new Reconciler(bookings, runs, journal.observations()::apply, clock);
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
    new ReconciliationRoutes(runs).addTo(routes);
  }

  @Override
  public void start() {
    loops.add(Loop.start("reconciliation", PAUSE, this::runWhatIsDue));
    loops.add(Loop.start("reconciliation counts", PAUSE, this::count));
  }

  private void runWhatIsDue() {
    if (!leadership.isLeader()) {
      return;
    }
    for (ChannelConfig channel : config.channels().values()) {
      for (StatementDay day : dueDays(channel).map(DueDays::toTryNow).orElse(List.of())) {
        if (leadership.isLeader()) {
          source(channel).ifPresent(source -> run(day, source));
        }
      }
    }
  }

  private void run(StatementDay day, StatementSource source) {
    Run run = reconciler.reconcile(day, source, share -> {}).run();
    LOG.info("reconciliation: {}", Json.write(run));
  }

  private void count() {
    for (ChannelConfig channel : config.channels().values()) {
      if (channel.statement() != null) {
        openDifferences.labels(channel.name()).set((double) runs.openDifferences(channel.name()));
        overdueDays
            .labels(channel.name())
            .set(dueDays(channel).map(DueDays::overdueDays).orElse(0L).doubleValue());
      }
    }
  }

  /** Empty for a channel whose statements only come by hand. */
  private Optional<DueDays> dueDays(ChannelConfig channel) {
    return source(channel)
        .flatMap(source -> bookings.firstPaymentAt())
        .map(
            first ->
                new DueDays(
                    channel.name(),
                    requireNonNull(channel.statement()),
                    first,
                    runs,
                    clock.instant()));
  }

  private Optional<StatementSource> source(ChannelConfig channel) {
    return Optional.ofNullable(channel.statement())
        .flatMap(
            statement ->
                StatementSource.daily(statement, providers.providers().get(channel.name())));
  }

  @Override
  public void reconfigure(Config next) {
    config = next;
    openDifferences.clear();
    overdueDays.clear();
    loops.forEach(Loop::wake);
  }

  @Override
  public void close() {
    loops.forEach(Loop::close);
  }
}
