package dev.switchback.cli;

import dev.switchback.config.ConfigFile;
import dev.switchback.json.Json;
import dev.switchback.observe.Observed;
import dev.switchback.observe.RedisSurveys;
import dev.switchback.observe.Setup;
import dev.switchback.observe.Suggestion;
import dev.switchback.observe.Survey;
import dev.switchback.redis.Redis;
import dev.switchback.routing.RedisGatewayReports;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;

@Command(
    name = "observed",
    description = "Sum up the requests in observe mode, and what enforcing would have changed.",
    footer = {
      "",
      "Counts over all gateways, since each was started. A reload keeps the counts, so restart",
      "to judge a changed file alone.",
      "",
      "Examples:",
      "  switchback observed",
      "  switchback observed --suggest",
      "  switchback observed --json | jq .changed"
    })
final class ObservedCommand extends JsonCommand {

  @Option(
      names = "--suggest",
      description =
          "Print the file's payments, refunds, routes and outcomes, completed from what was seen.")
  private boolean suggest;

  @Override
  public Integer call() {
    if (json && suggest) {
      throw usageError("--suggest prints YAML, so it cannot go with --json");
    }
    Setup setup = config().forObserving();
    try (Redis redis = Redis.connect(config().redis())) {
      Survey survey = RedisSurveys.fetch(redis);
      if (suggest) {
        out().print(Suggestion.of(survey, setup, ConfigFile.asWritten(source())));
        out().flush();
        return ExitCode.OK;
      }
      Observed observed = Observed.of(RedisGatewayReports.fetch(redis).metrics(), survey, setup);
      if (json) {
        out().println(Json.pretty(observed));
      } else if (observed.requests() > 0) {
        new ObservedReport(observed, out(), ansi()).print();
      } else if (setup.warning().isPresent()) {
        out().println("nothing observed yet; send requests to " + config().gateway().listen());
      } else {
        out().println("nothing observed yet; `mode: observe` goes on the gateway or on a route");
      }
    }
    return ExitCode.OK;
  }
}
