package dev.switchback.paging.alert;

import static java.util.stream.Collectors.joining;

import dev.switchback.routing.ChannelStatus;
import dev.switchback.routing.RouteStatus;
import dev.switchback.routing.Status;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** What the pages about channels, routes and backends say. */
record RoutingPages(Status status) {

  Page allChannelsDown() {
    List<String> details = new ArrayList<>();
    status.channels().forEach(channel -> details.add(cause(channel)));
    status.routes().forEach(route -> details.add(traffic(route)));
    return new Page(Alert.ALL_CHANNELS_DOWN, Map.of(), details, nextFor(status.channels()));
  }

  Page withoutChannel(RouteStatus route) {
    List<ChannelStatus> channels = Outages.channelsOf(route, status);
    List<String> details = new ArrayList<>(List.of(traffic(route)));
    channels.forEach(channel -> details.add(cause(channel)));
    return new Page(
        Alert.ROUTE_WITHOUT_CHANNEL, Map.of("route", route.name()), details, nextFor(channels));
  }

  Page failing(RouteStatus route) {
    return new Page(
        Alert.ROUTE_FAILING,
        Map.of("route", route.name()),
        List.of(
            "Cause: a fault in the payment service, or at " + String.join(", ", route.channels()),
            traffic(route)),
        "switchback check --live");
  }

  Page down(ChannelStatus channel) {
    List<String> details = new ArrayList<>(List.of(cause(channel)));
    status.routes().stream()
        .filter(route -> route.channels().contains(channel.name()))
        .forEach(route -> details.add(traffic(route)));
    return new Page(
        Alert.CHANNEL_DOWN,
        Map.of("channel", channel.name()),
        details,
        "switchback events --channel " + channel.name());
  }

  Page failingOn(RouteStatus route, String channel) {
    String others =
        route.serving().stream()
            .filter(other -> !route.suspended().contains(other))
            .collect(joining(", "));
    return new Page(
        Alert.CHANNEL_FAILING_ON_ROUTE,
        Map.of("route", route.name(), "channel", channel),
        List.of(
            "Cause: its payments fail on this route only",
            others.isEmpty()
                ? "Traffic: the route has no other channel that works"
                : "Traffic: goes to " + others + ", with a trial now and then"),
        "switchback status");
  }

  Page declining(RouteStatus route, String channel) {
    List<String> details = new ArrayList<>();
    details.add(
        "Cause: it approved at most 10% for a minute or more, while another channel approved clearly more");
    details.add(traffic(route));
    if (!route.observes()) {
      ChannelStatus.Overridden weight = status.channel(channel).weightOverride();
      if (route.approval() == null) {
        details.add("Only retries of declined orders move: the route has no prefer: approval");
      } else if (weight != null) {
        details.add("Only retries of declined orders move: " + weight.by() + " has set its weight");
      }
    }
    return new Page(
        Alert.CHANNEL_DECLINING,
        Map.of("route", route.name(), "channel", channel),
        details,
        "switchback payment list --state FAILED --channel " + channel);
  }

  Page failingInstance(String backend) {
    return new Page(
        Alert.BACKEND_INSTANCE_FAILING,
        Map.of("backend", backend),
        List.of("Traffic: goes to the other instances, with a trial now and then"),
        "switchback check --live");
  }

  private static String cause(ChannelStatus channel) {
    if (channel.alive()) {
      return "Cause: " + channel.name() + " has a weight of 0";
    }
    ChannelStatus.Overridden off = channel.forceOff();
    String by = off == null ? "" : " by " + off.by();
    return "Cause: %s is %s%s: %s".formatted(channel.name(), channel.state(), by, channel.reason());
  }

  private static String traffic(RouteStatus route) {
    String start = "Traffic: route " + route.name();
    if (route.observes()) {
      return start + " is only observed, so nothing moves: your service still chooses";
    }
    if (!route.serving().isEmpty()) {
      return start + " goes to " + shares(route);
    }
    if (route.lastResort().isEmpty()) {
      return start + " gets 503";
    }
    String reserve = String.join(", ", route.lastResort());
    return route.failing()
        ? start + " gets 503, but for a trial a second on " + reserve
        : start + " still tries " + reserve + " as a last resort";
  }

  private static String shares(RouteStatus route) {
    return route.shares().entrySet().stream()
        .filter(share -> share.getValue() > 0)
        .map(share -> share.getKey() + " " + Math.round(100 * share.getValue()) + "%")
        .collect(joining(", "));
  }

  /** For channels that are all out: what an operator did is the quickest to undo. */
  private static String nextFor(List<ChannelStatus> channels) {
    return channels.stream()
        .filter(channel -> channel.forceOff() != null)
        .map(channel -> "switchback status, then switchback restore " + channel.name())
        .findFirst()
        .orElse("switchback status");
  }
}
