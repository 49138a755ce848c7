package dev.switchback.paging;

import dev.switchback.Refusal;
import dev.switchback.http.ApiProblem;
import dev.switchback.http.BoundedHttp;
import dev.switchback.http.JsonBodies;
import dev.switchback.http.Routes;
import dev.switchback.http.Scope;
import dev.switchback.part.DaemonContext;
import dev.switchback.part.DaemonPart;
import dev.switchback.part.Loop;
import dev.switchback.payment.Backlog;
import dev.switchback.payment.sync.JournalPart;
import dev.switchback.routing.RoutingPart;
import io.javalin.http.Context;
import io.javalin.http.HandlerType;
import io.prometheus.client.Collector;
import io.prometheus.client.GaugeMetricFamily;
import java.io.IOException;
import java.net.URI;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Pages Alertmanager directly, and signs its messages for chat robots. Every daemon pages every
 * Alertmanager, which sees that they are one alert.
 */
public final class PagingPart implements DaemonPart {
  private static final Duration ROUND = Duration.ofMillis(250);

  private record Settings(PagingConfig config, BoundedHttp http) {}

  private final Clock clock;
  private final RoutingPart routing;
  private final JournalPart journal;
  private volatile @Nullable Settings settings;
  private List<Loop> loops = List.of();

  public PagingPart(
      DaemonContext context, RoutingPart routing, JournalPart journal, PagingConfig config) {
    this.clock = context.clock();
    this.routing = routing;
    this.journal = journal;
    context.metrics().register(new OutageMetric());
    settings = settings(config);
  }

  private static @Nullable Settings settings(PagingConfig config) {
    return config.alertmanagers().isEmpty() && config.robots().isEmpty()
        ? null
        : new Settings(config, new BoundedHttp(config.caFile()));
  }

  @Override
  public void addRoutes(Routes routes) {
    routes.secured(HandlerType.POST, "/v1/paging/{robot}", Scope.OPERATE, this::relay);
  }

  @Override
  public synchronized void start() {
    Settings current = settings;
    if (current != null) {
      loops = current.config().alertmanagers().stream().map(url -> page(current, url)).toList();
      loops.forEach(Loop::start);
    }
  }

  public synchronized void reconfigure(PagingConfig config) {
    settings = settings(config);
    close();
    start();
  }

  /** A loop each, so that a dead Alertmanager holds up no other. */
  private Loop page(Settings current, URI url) {
    Pager pager = new Pager(current.http(), url, current.config().labels());
    return new Loop(
        "paging " + url.getHost(), ROUND, () -> pager.update(firing(), clock.instant()));
  }

  private Set<Page> firing() {
    return Page.firing(
        new Page.Facts(
            outage().orElse(false), journal.backlog().map(Backlog::openConflicts).orElse(0L)));
  }

  /** Empty while cut off from Redis, when a daemon knows only how things were. */
  private Optional<Boolean> outage() {
    return routing.status().filter(status -> routing.whyUnready().isEmpty()).map(Page::isOutage);
  }

  private void relay(Context request) throws IOException {
    Settings current = settings;
    PagingConfig.Robot robot =
        current == null ? null : current.config().robots().get(request.pathParam("robot"));
    if (current == null || robot == null) {
      throw new ApiProblem(404, "paging.robots has no robot of that name");
    }
    Notification notification = JsonBodies.readLeniently(request, Notification.class);
    try {
      new Robots(current.http()).send(robot, notification, clock.instant());
    } catch (Refusal e) {
      // Alertmanager tries again after a 5xx, and only then.
      throw new ApiProblem(502, String.valueOf(e.getMessage()));
    }
    request.status(204);
  }

  @Override
  public synchronized void close() {
    loops.forEach(Loop::close);
    loops = List.of();
  }

  /** The Prometheus rule reads this, so that it cannot disagree with the direct page. */
  private final class OutageMetric extends Collector {
    @Override
    public List<MetricFamilySamples> collect() {
      String help = "1 while no channel is in rotation, unless maintenance explains it.";
      return outage().stream()
          .<MetricFamilySamples>map(
              down -> new GaugeMetricFamily("switchback_all_channels_down", help, down ? 1 : 0))
          .toList();
    }
  }
}
