package dev.switchback.cli;

import dev.switchback.routing.ChannelDetail;
import dev.switchback.routing.ChannelState;
import dev.switchback.routing.ChannelStatus;
import dev.switchback.routing.RouteStatus;
import dev.switchback.routing.Status;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Help.Ansi;

/**
 * A status for people: the channels and routes, what needs explaining about them, the nodes and the
 * stores.
 */
record StatusReport(Status status, PrintWriter out, Ansi ansi) {

  void print() {
    StatusNodesReport nodes = new StatusNodesReport(status, out, ansi);
    nodes.warnOfGateways();
    printChannels();
    printRoutes();
    status.routes().forEach(route -> new StatusApprovalReport(status, route, out, ansi).print());
    List<String> notes = new ArrayList<>();
    status.channels().forEach(channel -> addNotes(channel, notes));
    status.routes().forEach(route -> addNotes(route, notes));
    for (String backend : status.suspendedBackends()) {
      notes.add("backend " + backend + ": suspended, because it fails while other instances work");
    }
    if (status.allDown()) {
      notes.add("No channel is in rotation.");
    }
    if (!notes.isEmpty()) {
      out.println();
      notes.forEach(note -> out.println(Table.plain(note)));
    }
    out.println();
    nodes.print();
  }

  private void printChannels() {
    Table table =
        new Table("CHANNEL", "STATE", "FOR", "CARRIES", "SHARE", "WEIGHT", "PROBES", "REASON");
    for (ChannelStatus channel : status.channels()) {
      ChannelStatus.Overridden weight = channel.weightOverride();
      table.row(
          channel.name(),
          status.someGatewayFollows() ? RoutingText.state(channel.state()) : channel.state(),
          channel.sinceMs() == null ? null : RoutingText.span(status.nowMs() - channel.sinceMs()),
          status.carriesNothing() || !status.someGatewayFollows()
              ? null
              : RoutingText.percent(channel.measuredShare()),
          share(channel),
          weight == null ? channel.configuredWeight() : weight.weight() + "*",
          probes(channel),
          channel.reason());
    }
    table.print(out, ansi);
  }

  private String share(ChannelStatus channel) {
    if (!channel.serving()) {
      return RoutingText.percent(0);
    }
    return RoutingText.agree(status.routes().stream().map(RouteStatus::shares).toList())
        ? RoutingText.share(channel.share())
        : "by route";
  }

  private void printRoutes() {
    if (status.routes().isEmpty()) {
      return;
    }
    Table table = new Table("ROUTE", "STATE", "SERVED BY", "OUT");
    for (RouteStatus route : status.routes()) {
      List<String> used = route.serving().isEmpty() ? route.lastResort() : route.serving();
      table.row(
          route.name(), state(route), RoutingText.shares(used, route.shares()), absent(route));
    }
    out.println();
    table.print(out, ansi);
  }

  private @Nullable String absent(RouteStatus route) {
    List<String> absent =
        route.channels().stream()
            .filter(name -> !route.serving().contains(name))
            .map(name -> name + " (" + RoutingText.whyOut(status.channel(name).state()) + ")")
            .toList();
    return absent.isEmpty() ? null : String.join(", ", absent);
  }

  private Table.Cell state(RouteStatus route) {
    boolean isLastResort = !route.lastResort().isEmpty();
    if (route.serving().isEmpty() && !isLastResort) {
      return new Table.Cell("no channel", "bold,red");
    }
    if (!status.someGatewayFollows()) {
      return new Table.Cell("no gateway", "bold,red");
    }
    if (route.failing()) {
      return new Table.Cell(isLastResort ? "last resort, failing" : "failing", "bold,red");
    }
    if (route.declining().stream().anyMatch(route.serving()::contains)) {
      return new Table.Cell("channel declining", "bold,red");
    }
    return isLastResort
        ? new Table.Cell("last resort", "yellow")
        : new Table.Cell("serving", "green");
  }

  private static void addNotes(RouteStatus route, List<String> notes) {
    String name = "route " + route.name() + ": ";
    if (route.observes()) {
      notes.add(name + "only observed, so your service still chooses its channels");
    }
    if (route.failing()) {
      notes.add(name + "its newest payments have all failed");
    }
    for (String channel : route.suspended()) {
      notes.add(name + channel + " is suspended, because it fails here and works elsewhere");
    }
    for (String channel : route.declining()) {
      notes.add(
          name
              + channel
              + (route.serving().contains(channel)
                  ? " is declining: it approves almost nothing, while another channel approves"
                  : " was declining almost everything when it left rotation"));
    }
  }

  private static @Nullable String probes(ChannelStatus channel) {
    ChannelDetail health = channel.health();
    if (health == null) {
      return null;
    }
    StringJoiner text = new StringJoiner(", ").setEmptyValue("-");
    if (channel.state() == ChannelState.RECOVERING && !health.recovery().isEmpty()) {
      for (ChannelDetail.Stage stage : health.recovery()) {
        text.add(upper(stage.type()) + " " + stage.passed() + "/" + stage.needed());
      }
    } else {
      for (ChannelDetail.Layer layer : health.probes()) {
        String result = layer.passing() ? Math.round(layer.latencyMs()) + "ms" : "failing";
        text.add(upper(layer.type()) + " " + result);
      }
    }
    return text.toString();
  }

  private void addNotes(ChannelStatus channel, List<String> notes) {
    String name = channel.name() + ": ";
    if (channel.forceOff() != null) {
      notes.add(name + "forced off " + byAndUntil(channel.forceOff(), "restored"));
    }
    ChannelStatus.Overridden weight = channel.weightOverride();
    if (weight != null) {
      notes.add(
          "%s%s (configured: %d), %s"
              .formatted(
                  name, weight.reason(), channel.configuredWeight(), byAndUntil(weight, "reset")));
    }
    if (channel.lastResort()) {
      notes.add(name + "gets traffic all the same, on routes that have no other channel");
    }
    if (channel.health() != null) {
      for (ChannelDetail.Layer layer : channel.health().probes()) {
        if (layer.error() != null) {
          notes.add(name + upper(layer.type()) + " probe: " + layer.error());
        }
      }
    }
  }

  private String byAndUntil(ChannelStatus.Overridden override, String endedBy) {
    Long untilMs = override.untilMs();
    String until =
        untilMs == null
            ? endedBy
            : RoutingText.time(untilMs)
                + " ("
                + RoutingText.span(untilMs - status.nowMs())
                + " left)";
    return "by " + override.by() + " until " + until;
  }

  private static String upper(String type) {
    return type.equals("trade") ? type : type.toUpperCase(Locale.ROOT);
  }
}
