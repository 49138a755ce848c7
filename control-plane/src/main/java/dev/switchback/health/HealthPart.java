package dev.switchback.health;

import static java.util.Objects.requireNonNull;

import dev.switchback.Background;
import dev.switchback.health.probe.CallbackInbox;
import dev.switchback.health.probe.Probe;
import dev.switchback.health.probe.ProbeResult;
import dev.switchback.health.probe.ProbeStatus;
import dev.switchback.health.probe.ProbeType;
import dev.switchback.health.probe.Probes;
import dev.switchback.health.probe.ProbesConfig;
import dev.switchback.health.probe.RedisCallbackInbox;
import dev.switchback.http.ApiProblem;
import dev.switchback.http.Routes;
import dev.switchback.part.DaemonContext;
import dev.switchback.part.DaemonPart;
import dev.switchback.part.Loop;
import dev.switchback.provider.Providers;
import dev.switchback.routing.RoutingPart;
import dev.switchback.routing.RoutingState;
import dev.switchback.routing.Verdict;
import io.javalin.http.Context;
import io.javalin.http.HandlerType;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Every daemon probes and votes; the leader also decides. Probing never waits for Redis. */
public final class HealthPart implements DaemonPart {
  private static final Logger LOG = LoggerFactory.getLogger(HealthPart.class);
  private static final Duration PROBE_TICK = Duration.ofMillis(20);
  private static final Duration LONGEST_ROUND = Duration.ofMillis(500);
  private static final int MAX_CALLBACK_BYTES = 16 << 10;

  private final DaemonContext context;
  private final RoutingPart routing;
  private final Providers providers;
  private final ExecutorService probeThreads =
      Executors.newCachedThreadPool(Background.threads("probe"));
  private final RedisCallbackInbox inbox;
  private final RedisVotes votes;
  private final RedisAllowances allowances;
  private final Voters voters = new Voters();
  private final Monitor monitor;
  private final Judge judge;
  private final HealthMetrics metrics;
  private final Map<String, Long> liveFailures = new HashMap<>();
  private final Loop judging = new Loop("health", LONGEST_ROUND, this::round);
  private final Loop probing = new Loop("probes", PROBE_TICK, this::tick);
  private Map<String, ProbesConfig> configured = Map.of();

  public HealthPart(
      DaemonContext context,
      RoutingPart routing,
      Providers providers,
      HealthConfig config,
      Map<String, ProbesConfig> probes) {
    this.context = context;
    this.routing = routing;
    this.providers = providers;
    inbox = new RedisCallbackInbox(context.redis());
    votes = new RedisVotes(context.redis());
    allowances = new RedisAllowances(context.redis());
    monitor = new Monitor(this::startProbe, context.clock(), this::probed);
    judge = new Judge(monitor, voters);
    metrics = new HealthMetrics(monitor::vote).register(context.metrics());
    routing.onChange(judging::wake);
    reconfigure(config, probes);
  }

  @Override
  public void addRoutes(Routes routes) {
    String address = CallbackInbox.PATH + "/{order}/{token}";
    routes.open(HandlerType.POST, address, this::takeCallback);
    routes.open(HandlerType.GET, address, this::takeCallback);
  }

  /** By channel, what each of this daemon's probes last found. Takes no I/O. */
  public Map<String, Map<ProbeType, ProbeStatus>> latestProbes() {
    Map<String, Map<ProbeType, ProbeStatus>> found = new HashMap<>();
    monitor
        .vote()
        .channels()
        .forEach(
            (channel, report) ->
                found.put(
                    channel,
                    report.readings().stream()
                        .collect(Collectors.toMap(Reading::type, Reading::latest))));
    return found;
  }

  /** Judging stops first: a probe that is cut short must not count as a failure. */
  @Override
  public List<Loop> loops() {
    return List.of(judging, probing);
  }

  public void reconfigure(HealthConfig config, Map<String, ProbesConfig> channels) {
    Probes probes = new Probes(config.callbackUrl(), inbox, context.clock());
    Map<String, Map<ProbeType, Probe>> byChannel = new LinkedHashMap<>();
    channels.forEach(
        (name, channel) ->
            byChannel.put(
                name, probes.of(channel, () -> requireNonNull(providers.byChannel().get(name)))));
    monitor.configure(config, byChannel);
    configured.forEach(
        (name, before) -> {
          ProbesConfig after = channels.get(name);
          if (after != null && !Objects.equals(before.provider(), after.provider())) {
            monitor.renew(name);
          }
        });
    configured = channels;
  }

  private void tick() {
    routing
        .traffic()
        .forEach(
            (channel, traffic) -> {
              Long before = liveFailures.put(channel, traffic.failures());
              if (traffic.failures() > (before == null ? 0 : before)) {
                monitor.hurry(channel);
              }
            });
    monitor.startDueProbes();
  }

  private void startProbe(Probe probe, Consumer<ProbeResult> whenDone) {
    probeThreads.execute(() -> whenDone.accept(probe.run(context.clock())));
  }

  private void probed(String channel, ProbeType type, ProbeResult result) {
    LOG.debug("{} probe of {}: {}", type.title(), channel, result.describe());
    metrics.record(channel, type, result);
    judging.wake();
  }

  private void round() {
    // The term is taken first, so a table read under an older one can never be built on.
    OptionalLong term = context.leadership().term();
    RoutingState state = routing.store().read();
    state.ejections().keySet().forEach(monitor::hurry);
    judge.follow(state.verdicts());
    monitor.settleRations(allowances::exchange);
    votes.strike(
        voters.hear(votes.exchange(context.id(), monitor.vote()), context.clock().instant()));
    monitor.hear(voters);
    if (term.isPresent()) {
      Judge.Ruling ruling = judge.decide(state, context.clock().instant());
      if (routing.store().publish(term.getAsLong(), ruling.verdicts(), ruling.details())) {
        judge.follow(ruling.verdicts());
        logChanges(state.verdicts(), ruling.verdicts());
      }
    }
  }

  private static void logChanges(Map<String, Verdict> before, Map<String, Verdict> after) {
    after.forEach(
        (channel, verdict) -> {
          Verdict old = before.get(channel);
          if (old == null || old.state() != verdict.state()) {
            LOG.info("{} is {}: {}", channel, verdict.state(), verdict.reason());
          }
        });
  }

  private void takeCallback(Context request) {
    if (request.bodyAsBytes().length > MAX_CALLBACK_BYTES) {
      throw new ApiProblem(413, "a callback is at most " + MAX_CALLBACK_BYTES + " bytes");
    }
    if (!inbox.deliver(request.pathParam("order"), request.pathParam("token"), request.body())) {
      throw new ApiProblem(404, "no probe is waiting for this callback");
    }
    request.result("success");
  }

  @Override
  public void close() {
    DaemonPart.super.close();
    probeThreads.shutdownNow();
  }
}
