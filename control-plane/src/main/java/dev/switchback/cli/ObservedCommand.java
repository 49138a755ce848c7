package dev.switchback.cli;

import dev.switchback.json.Json;
import dev.switchback.redis.Redis;
import dev.switchback.routing.Observed;
import dev.switchback.routing.RedisGatewayReports;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;

@Command(
    name = "observed",
    description = "Sum up what enforcing would have changed for the requests in observe mode.",
    footer = {
      "",
      "Counts over all gateways, since each was started. A reload keeps the counts.",
      "",
      "Examples:",
      "  switchback observed",
      "  switchback observed --json | jq .changed"
    })
final class ObservedCommand extends ConfiguredCommand {
  @Option(names = "--json", description = "Print JSON.")
  private boolean json;

  @Override
  public Integer call() {
    try (Redis redis = Redis.connect(config().redis())) {
      Observed observed = Observed.of(RedisGatewayReports.fetch(redis).metrics());
      if (json) {
        out().println(Json.pretty(observed));
      } else if (observed.requests() == 0) {
        out().println("nothing observed yet; `mode: observe` goes on the gateway or on a route");
      } else {
        print(observed);
      }
    }
    return ExitCode.OK;
  }

  private void print(Observed observed) {
    Table table = new Table("ROUTE", "REQUESTS", "EFFECT", "ENFORCING WOULD HAVE", "CHANNELS");
    for (Observed.Effect effect : observed.effects()) {
      table.row(
          effect.route(),
          effect.requests(),
          new Table.Cell(effect.effect(), effect.changesTheAnswer() ? "yellow" : ""),
          meaning(effect.effect()),
          effect.channels().entrySet().stream()
              .map(channel -> channel.getKey() + " " + channel.getValue())
              .collect(Collectors.joining(", ")));
    }
    table.print(out(), ansi());
    out()
        .printf(
            "%nEnforcing would have changed the answer to %d of %d requests.%n",
            observed.changed(), observed.requests());
  }

  private static String meaning(String effect) {
    return switch (effect) {
      case "routed" -> "named a channel";
      case "guarded" -> "claimed the key and named a channel";
      case "followed" -> "named the order's channel";
      case "passed" -> "named no channel";
      case "failed_over" -> "tried the next channel";
      case "timed_out" -> "answered 504 at the deadline";
      case "unconfirmed" -> "marked the result UNKNOWN";
      case "repeat" -> "answered from the first request with that key";
      case "key_reused" -> "refused with 422: the key had another request";
      case "second_key" -> "refused with 409, if the order was open or paid";
      case "no_channel" -> "refused with 503";
      case "body_too_large" -> "refused with 413";
      default -> "refused with 400";
    };
  }
}
