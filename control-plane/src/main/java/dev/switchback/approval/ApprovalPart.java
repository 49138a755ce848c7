package dev.switchback.approval;

import static java.util.Objects.requireNonNull;

import dev.switchback.approval.learner.Lesson;
import dev.switchback.approval.learner.Results;
import dev.switchback.part.DaemonContext;
import dev.switchback.part.DaemonPart;
import dev.switchback.part.Loop;
import dev.switchback.payment.Askable;
import dev.switchback.payment.AttemptKind;
import dev.switchback.payment.PaymentsConfig;
import dev.switchback.provider.Providers;
import dev.switchback.routing.RoutingPart;
import dev.switchback.routing.Status;
import dev.switchback.routing.config.Topology;
import dev.switchback.routing.config.Topology.ChoosingRoute;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.TreeMap;

/** The leader studies how each route's payments end, and publishes that in the routing table. */
public final class ApprovalPart implements DaemonPart {
  private static final Duration PAUSE = Duration.ofMillis(100);

  /** For the figures that people read, and for routes that only alert. */
  private static final long REFRESH_MS = 2000;

  private record Setup(List<ChoosingRoute> routes, PaymentsConfig payments) {}

  private final DaemonContext context;
  private final RoutingPart routing;
  private final Providers providers;
  private final Attempts journal;
  private final Loop loop = new Loop("approval", PAUSE, this::round);
  private final Map<ChoosingRoute, RouteStudy> studies = new HashMap<>();
  private UnguardedResults unguarded = new UnguardedResults();
  private OptionalLong term = OptionalLong.empty();
  private List<Object> published = List.of();
  private long publishedAtMs;
  private volatile Setup setup;

  public ApprovalPart(
      DaemonContext context,
      RoutingPart routing,
      Providers providers,
      Topology topology,
      PaymentsConfig payments) {
    this.context = context;
    this.routing = routing;
    this.providers = providers;
    journal = new SqlAttempts(context.database());
    context.metrics().register(new ApprovalMetrics(() -> routing.status().map(Status::routes)));
    setup = setup(topology, payments);
  }

  public void reconfigure(Topology topology, PaymentsConfig payments) {
    setup = setup(topology, payments);
  }

  private static Setup setup(Topology topology, PaymentsConfig payments) {
    return new Setup(
        topology.choosingRoutes().stream()
            .filter(route -> route.channels().size() > 1 || route.prefersApproval())
            .toList(),
        payments);
  }

  @Override
  public List<Loop> loops() {
    return List.of(loop);
  }

  private void round() {
    OptionalLong current = context.leadership().term();
    if (current.isEmpty()) {
      return;
    }
    if (!current.equals(term)) {
      term = current;
      studies.clear();
      unguarded = new UnguardedResults();
    }
    routing.status().ifPresent(status -> study(setup, status));
  }

  private void study(Setup now, Status status) {
    boolean isDue = Math.abs(status.nowMs() - publishedAtMs) >= REFRESH_MS;
    if (!isDue && now.routes().stream().noneMatch(ChoosingRoute::prefersApproval)) {
      return;
    }
    Map<String, Lesson> lessons = lessons(now, status, isDue);
    List<Object> conclusions = lessons.values().stream().map(Lesson::conclusions).toList();
    if (isDue || !conclusions.equals(published)) {
      new RedisLessons(context.redis()).publish(term.getAsLong(), lessons);
      published = conclusions;
      publishedAtMs = status.nowMs();
    }
  }

  private Map<String, Lesson> lessons(Setup now, Status status, boolean readsAll) {
    long newestChangeMs = journal.newestChangeMs();
    long journalledToMs = Math.max(newestChangeMs, status.nowMs() - status.journal().lagMs());
    Askable askable = new Askable(now.payments(), providers.byChannel());
    studies.keySet().retainAll(now.routes());
    for (ChoosingRoute route : now.routes()) {
      RouteStudy study =
          studies.computeIfAbsent(
              route, any -> new RouteStudy(route, declining(status, route), journalledToMs));
      if (readsAll || route.prefersApproval()) {
        study.read(
            journal,
            newestChangeMs,
            journalledToMs,
            channel -> askable.has(channel, AttemptKind.PAYMENT));
      }
    }
    Map<UnguardedResults.Source, Results> growth = unguarded.growth(routing.reports());
    Map<String, Lesson> lessons = new TreeMap<>();
    for (ChoosingRoute route : now.routes()) {
      RouteStudy study = requireNonNull(studies.get(route));
      study.addUnguarded(growth);
      lessons.putIfAbsent(route.id(), study.lesson(journalledToMs));
    }
    lessons.values().removeIf(Lesson.NONE::equals);
    return lessons;
  }

  private static List<String> declining(Status status, ChoosingRoute route) {
    return status.routes().stream()
        .filter(one -> one.name().equals(route.name()))
        .flatMap(one -> one.declining().stream())
        .toList();
  }
}
