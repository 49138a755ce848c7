package dev.switchback.cli;

import dev.switchback.redis.Redis;
import dev.switchback.routing.RedisHistory;
import dev.switchback.routing.RedisRouting;
import dev.switchback.routing.RoutingEvent;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "events",
    description = "Show the history of the channels: states, switches and overrides, newest first.",
    footer = {
      "",
      "Examples:",
      "  switchback events",
      "  switchback events --channel wechat --limit 200 --json"
    })
final class EventsCommand extends JsonCommand {
  @Option(names = "--channel", paramLabel = "NAME", description = "Only this channel's.")
  private @Nullable String channel;

  @Mixin private ListOptions list;

  @Override
  public Integer call() {
    int limit = list.limit();
    String only = channel == null ? null : knownChannel(channel);
    try (Redis redis = Redis.connect(config().redis())) {
      new RedisRouting(redis, config().topology()).catchUp();
      List<RoutingEvent> events = new RedisHistory(redis).latest(limit, only);
      print(Map.of("events", events), () -> print(events));
    }
    return ExitCode.OK;
  }

  private void print(List<RoutingEvent> events) {
    if (events.isEmpty()) {
      out().println("no events yet");
      return;
    }
    Table table = new Table("TIME", "CHANNEL", "WAS", "STATE", "TRAFFIC", "BY", "REASON");
    for (RoutingEvent event : events) {
      table.row(
          RoutingText.time(event.atMs()),
          event.channel(),
          event.was(),
          RoutingText.state(event.state()),
          traffic(event),
          event.by(),
          event.reason());
    }
    print(table);
  }

  private static String traffic(RoutingEvent event) {
    StringJoiner text = new StringJoiner("; ").setEmptyValue("-");
    if (event.from() != null) {
      text.add(names(event.fromChannels()) + " -> " + names(event.toChannels()));
    }
    for (String route : event.emptiedRoutes()) {
      text.add(
          route
              + (event.lastResortRoutes().contains(route)
                  ? " on its last resort"
                  : " has no channel"));
    }
    return text.toString();
  }

  private static String names(List<String> channels) {
    return channels.isEmpty() ? "none" : String.join(", ", channels);
  }
}
