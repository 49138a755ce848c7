package dev.switchback.cli;

import dev.switchback.routing.ChannelStatus;
import dev.switchback.routing.Effect;
import dev.switchback.routing.Intervention;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "weight",
    description = "Override a channel's configured weight.",
    footer = {
      "",
      "Examples:",
      "  switchback weight alipay 80 --for 2h --reason 'promotion'",
      "  switchback weight alipay --reset"
    })
final class WeightCommand extends OverrideCommand {
  @Parameters(index = "1", arity = "0..1", paramLabel = "N", description = "The new weight.")
  private @Nullable Integer weight;

  @Option(names = "--reset", description = "Go back to the configured weight.")
  private boolean reset;

  @Option(names = "--reason", paramLabel = "TEXT", description = "Why, for the history.")
  private @Nullable String reason;

  @Option(
      names = "--for",
      paramLabel = "DURATION",
      description = "End by itself after this long, such as 2h (default: until reset).")
  private @Nullable Duration span;

  @Option(names = "--force", description = "Even if a route would be left with no channel.")
  private boolean force;

  @Override
  Optional<String> caution(ChannelStatus before, Effect.Change after) {
    boolean isUnexpected =
        weight != null
            && before.weightOverride() == null
            && (weight - before.configuredWeight()) * (after.share() - after.shareBefore()) < 0;
    return isUnexpected
        ? Optional.of(
            "its share moves the other way, because approval rates no longer shift a channel whose weight is set")
        : Optional.empty();
  }

  @Override
  Intervention intervention(String channel) {
    if (reset == (weight != null)) {
      throw usageError("give either a weight or --reset");
    }
    if (reset && span != null) {
      throw usageError("--for goes with a weight, not with --reset");
    }
    return Intervention.weight(channel, actor(), reason, weight, span, force);
  }
}
