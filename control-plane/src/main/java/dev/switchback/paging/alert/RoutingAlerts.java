package dev.switchback.paging.alert;

import static dev.switchback.paging.alert.Alert.ALL_CHANNELS_DOWN;
import static dev.switchback.paging.alert.Alert.BACKEND_INSTANCE_FAILING;
import static dev.switchback.paging.alert.Alert.CHANNEL_DECLINING;
import static dev.switchback.paging.alert.Alert.CHANNEL_DOWN;
import static dev.switchback.paging.alert.Alert.CHANNEL_FAILING_ON_ROUTE;
import static dev.switchback.paging.alert.Alert.ROUTE_FAILING;
import static dev.switchback.paging.alert.Alert.ROUTE_WITHOUT_CHANNEL;

import dev.switchback.routing.ChannelState;
import dev.switchback.routing.ChannelStatus;
import dev.switchback.routing.RouteStatus;
import dev.switchback.routing.Status;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** When the alerts about channels, routes and backends fire. One thread shows it each status. */
public final class RoutingAlerts {
  public static final Sight BLIND =
      Sight.blindTo(
          ALL_CHANNELS_DOWN,
          ROUTE_WITHOUT_CHANNEL,
          CHANNEL_DOWN,
          ROUTE_FAILING,
          CHANNEL_FAILING_ON_ROUTE,
          CHANNEL_DECLINING,
          BACKEND_INSTANCE_FAILING);

  private static final Set<Alert> FROM_GATEWAYS =
      Set.of(ROUTE_FAILING, CHANNEL_FAILING_ON_ROUTE, BACKEND_INSTANCE_FAILING);

  private final Outages outages = new Outages();
  private final Map<String, Long> excusedUntilMs = new HashMap<>();

  /** For any thread. */
  public Outages.Verdict outages(Status status) {
    return outages.judge(status);
  }

  public Sight look(Status status) {
    RoutingPages pages = new RoutingPages(status);
    List<Page> firing = new ArrayList<>();
    Set<String> paused = new HashSet<>();
    Outages.Verdict out = outages(status);
    if (out.all()) {
      firing.add(pages.allChannelsDown());
    } else if (status.allDown()) {
      paused.add(Page.key(ALL_CHANNELS_DOWN, Map.of()));
    }
    for (RouteStatus route : status.routes()) {
      if (out.routes().contains(route.name())) {
        firing.add(pages.withoutChannel(route));
      } else if (route.serving().isEmpty()) {
        paused.add(Page.key(ROUTE_WITHOUT_CHANNEL, Map.of("route", route.name())));
      }
      if (route.failing()) {
        firing.add(pages.failing(route));
      }
      route.suspended().forEach(channel -> firing.add(pages.failingOn(route, channel)));
      for (String channel : route.declining()) {
        if (route.serving().contains(channel)) {
          firing.add(pages.declining(route, channel));
        } else {
          // Taking it out stops the harm, and does not show that it approves again.
          paused.add(
              Page.key(CHANNEL_DECLINING, Map.of("route", route.name(), "channel", channel)));
        }
      }
    }
    for (ChannelStatus channel : status.channels()) {
      if (isDown(channel, status.nowMs())) {
        firing.add(pages.down(channel));
      } else if (!channel.alive()) {
        // An operator who keeps a broken channel out has not brought it back.
        paused.add(Page.key(CHANNEL_DOWN, Map.of("channel", channel.name())));
      }
    }
    status.suspendedBackends().forEach(backend -> firing.add(pages.failingInstance(backend)));
    boolean hearsGateways = status.gateways().stream().anyMatch(Status.Node::live);
    return new Sight(firing, hearsGateways ? Set.of() : FROM_GATEWAYS, paused);
  }

  private boolean isDown(ChannelStatus channel, long nowMs) {
    if (channel.state() == ChannelState.MAINTENANCE) {
      excusedUntilMs.put(channel.name(), nowMs + Outages.AFTER_MAINTENANCE.toMillis());
    }
    return (channel.state() == ChannelState.DEGRADED || channel.state() == ChannelState.RECOVERING)
        && nowMs >= excusedUntilMs.getOrDefault(channel.name(), 0L);
  }
}
