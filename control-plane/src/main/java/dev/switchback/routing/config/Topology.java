package dev.switchback.routing.config;

import dev.switchback.config.GatewayJson;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** The channels, and the routes that choose among them. The Redis scripts work from this. */
public record Topology(Map<String, ChannelConfig> channels, List<RouteConfig> routes, Mode mode) {
  private static final Set<String> ROUTED_BY =
      Set.of("name", "weight", "priority", "fee", "maintenance");

  /** A route that chooses a channel, with the id and the name that the gateway gives it. */
  public record ChoosingRoute(String id, String name, List<String> channels, RouteConfig config) {
    public boolean prefersApproval() {
      return config.prefer() == RouteConfig.Preference.APPROVAL;
    }
  }

  public Map<String, Object> forScripts() {
    return new TreeMap<>(
        Map.of(
            "channels", channels.values().stream().map(Topology::channel).toList(),
            "routes", choosingRoutes().stream().map(this::route).toList()));
  }

  /** The channels of each {@code pay} route, by its id. */
  public Map<String, List<String>> payRoutes() {
    return choosingRoutes().stream()
        .filter(route -> route.config().action() == RouteConfig.Action.PAY)
        .collect(
            Collectors.toMap(ChoosingRoute::id, ChoosingRoute::channels, (first, later) -> first));
  }

  public boolean guardsRefunds() {
    return routes.stream()
        .filter(route -> route.action() == RouteConfig.Action.REFUND)
        .anyMatch(route -> modeOf(route) != Mode.OBSERVE);
  }

  private Mode modeOf(RouteConfig route) {
    return route.mode() == null ? mode : route.mode();
  }

  private static Map<String, Object> channel(ChannelConfig channel) {
    Map<String, Object> fields = new TreeMap<>(channel.forGateway());
    fields.keySet().retainAll(ROUTED_BY);
    return fields;
  }

  public List<ChoosingRoute> choosingRoutes() {
    List<ChoosingRoute> choosing = new ArrayList<>();
    for (int index = 0; index < routes.size(); index++) {
      RouteConfig route = routes.get(index);
      if (route.action().choosesChannel()) {
        String name = route.name() == null ? "routes[" + index + "]" : route.name();
        choosing.add(new ChoosingRoute(route.id(), name, channelsOf(route), route));
      }
    }
    if (routes.stream().noneMatch(RouteConfig::catchesEverything)) {
      RouteConfig rest = RouteConfig.DEFAULT;
      choosing.add(new ChoosingRoute("default", "default", channelsOf(rest), rest));
    }
    return choosing;
  }

  private List<String> channelsOf(RouteConfig route) {
    return route.channels().isEmpty() ? List.copyOf(channels.keySet()) : route.channels();
  }

  private Map<String, Object> route(ChoosingRoute choosing) {
    RouteConfig route = choosing.config();
    return new GatewayJson()
        .with("id", choosing.id())
        .with("name", choosing.name())
        .with("channels", choosing.channels())
        .with("prefer", route.prefer())
        .with("segment_by", route.segmentBy())
        .with("last_resort", route.lastResort())
        .with("mode", modeOf(route))
        .with("is_for_payments", route.isForPayments())
        .toMap();
  }
}
