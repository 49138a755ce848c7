package dev.switchback.routing;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What an intervention does to the channels and the routes.
 *
 * @param takesLast it empties a route, and so needs force
 * @param emptiedRoutes left with no channel in rotation, or without a last resort that they use
 */
public record Effect(
    List<Change> channels,
    List<RouteChange> routes,
    boolean takesLast,
    List<String> emptiedRoutes) {

  /** {@code inRotation} is after the change. */
  public record Change(
      String name,
      ChannelState stateBefore,
      double shareBefore,
      ChannelState state,
      double share,
      boolean inRotation,
      String reason,
      @Nullable Cause cause) {}

  /** See {@link RouteStatus}. */
  public record RouteChange(
      String name,
      List<String> serving,
      List<String> lastResort,
      Map<String, Double> sharesBefore,
      Map<String, Double> shares) {}

  public Change of(String channel) {
    return channels.stream().filter(one -> one.name().equals(channel)).findFirst().orElseThrow();
  }

  /** A sentence for each route that it empties. */
  public List<String> losses() {
    return routes.stream()
        .filter(route -> emptiedRoutes.contains(route.name()) && route.serving().isEmpty())
        .map(Effect::loss)
        .toList();
  }

  private static String loss(RouteChange route) {
    return route.lastResort().isEmpty()
        ? "route %s is left with no channel, and its payments get 503".formatted(route.name())
        : "route %s is left with only its last resort, %s"
            .formatted(route.name(), String.join(", ", route.lastResort()));
  }
}
