package dev.switchback.paging.alert;

import dev.switchback.routing.Approval;
import dev.switchback.routing.ChannelState;
import dev.switchback.routing.ChannelStatus;
import dev.switchback.routing.GatewayMetric;
import dev.switchback.routing.Memory;
import dev.switchback.routing.RouteStatus;
import dev.switchback.routing.Status;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Builds a status, with one live gateway unless told otherwise. */
final class Statuses {
  private static final Set<ChannelState> ALIVE =
      Set.of(ChannelState.ACTIVE, ChannelState.RAMPING, ChannelState.UNKNOWN);

  private final Map<String, ChannelStatus> channels = new LinkedHashMap<>();
  private final List<RouteStatus> routes = new ArrayList<>();
  private final List<String> backends = new ArrayList<>();
  private final List<Status.Node> daemons = new ArrayList<>();
  private List<Status.Node> gateways = List.of(node("gateway", true, null));
  private Memory memory = new Memory(0, null);
  private Duration lag = Duration.ZERO;

  /** A gateway's report, with so many payments refused for want of the guard. */
  static List<GatewayMetric> refusals(String gateway, long count) {
    String name = "switchback_guard_requests_total";
    var sample = new GatewayMetric.Sample(name, Map.of("result", "unavailable"), (double) count);
    return List.of(new GatewayMetric(gateway, name, "counter", "", List.of(sample)));
  }

  private static Status.Node node(String name, boolean live, @Nullable String journalProblem) {
    return new Status.Node(name, live, false, 0, 0, null, journalProblem);
  }

  Statuses channel(String name, ChannelState state) {
    boolean alive = ALIVE.contains(state);
    boolean off = state == ChannelState.FORCED_OFF;
    String reason = off ? "ticket 7" : "http: status 503";
    var by = off ? new ChannelStatus.Overridden("ann", reason, 0, null, null, null) : null;
    channels.put(
        name,
        new ChannelStatus(
            name, state, 0, 0, reason, null, null, alive, alive, false, 1, 1, 1, by, null, null,
            null));
    return this;
  }

  /** Its channels share its traffic equally. Degraded ones are its last resort. */
  Statuses route(String name, String... names) {
    List<String> serving = Stream.of(names).filter(one -> channels.get(one).alive()).toList();
    List<String> lastResort =
        Stream.of(names)
            .filter(one -> serving.isEmpty() && channels.get(one).state() == ChannelState.DEGRADED)
            .toList();
    Map<String, Double> shares =
        serving.stream().collect(Collectors.toMap(one -> one, one -> 1.0 / serving.size()));
    routes.add(
        new RouteStatus(
            name,
            "enforce",
            List.of(names),
            serving,
            lastResort,
            shares,
            false,
            List.of(),
            List.of(),
            null));
    return this;
  }

  /** Changes the route that was added last. */
  Statuses alarms(boolean failing, String... suspended) {
    RouteStatus last = routes.remove(routes.size() - 1);
    routes.add(
        new RouteStatus(
            last.name(),
            last.mode(),
            last.channels(),
            last.serving(),
            last.lastResort(),
            last.shares(),
            failing,
            List.of(suspended),
            last.declining(),
            null));
    return this;
  }

  /** Changes the route that was added last, which must have no channel in rotation. */
  Statuses withoutLastResort() {
    RouteStatus last = routes.remove(routes.size() - 1);
    routes.add(
        new RouteStatus(
            last.name(),
            last.mode(),
            last.channels(),
            List.of(),
            List.of(),
            Map.of(),
            false,
            List.of(),
            last.declining(),
            null));
    return this;
  }

  /** Changes the route that was added last. */
  Statuses declining(String channel) {
    return learned(channel, null);
  }

  /** Likewise, on a route with {@code prefer: approval}. */
  Statuses decliningAndShifted(String channel, Map<String, Double> shares) {
    return learned(channel, new Approval(List.of(), Map.of(), shares, List.of()));
  }

  private Statuses learned(String declining, @Nullable Approval approval) {
    RouteStatus last = routes.remove(routes.size() - 1);
    routes.add(
        new RouteStatus(
            last.name(),
            last.mode(),
            last.channels(),
            last.serving(),
            last.lastResort(),
            approval == null ? last.shares() : approval.shares(),
            last.failing(),
            last.suspended(),
            List.of(declining),
            approval));
    return this;
  }

  Statuses weighted(String name) {
    var by = new ChannelStatus.Overridden("ann", "promotion", 0, null, 1, null);
    channels.put(
        name,
        new ChannelStatus(
            name,
            ChannelState.ACTIVE,
            0,
            0,
            "",
            null,
            null,
            true,
            true,
            false,
            1,
            1,
            1,
            null,
            by,
            null,
            null));
    return this;
  }

  Statuses avoiding(String backend) {
    backends.add(backend);
    return this;
  }

  Statuses gatewaySilent() {
    gateways = List.of(node("gateway", false, null));
    return this;
  }

  Statuses noGatewayListed() {
    gateways = List.of();
    return this;
  }

  Statuses daemon(String name, boolean live, String journalProblem) {
    daemons.add(node(name, live, journalProblem));
    return this;
  }

  Statuses redisPercentFull(long percent) {
    memory = new Memory(percent, 100L);
    return this;
  }

  Statuses journalBehind(Duration by) {
    lag = by;
    return this;
  }

  Status at(long nowMs) {
    return new Status(
        List.copyOf(channels.values()),
        routes,
        backends,
        new Status.Table(1, 1, 0L),
        null,
        gateways,
        daemons,
        new Status.Journal(0, lag.toMillis(), false, null),
        memory,
        nowMs);
  }
}
