package dev.switchback.cli;

import dev.switchback.routing.ChannelStatus;
import dev.switchback.routing.Effect;
import dev.switchback.routing.Intervention;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "restore",
    description = "Lift the override that `degrade` put on a channel.",
    footer = {
      "",
      "A channel that probes or live traffic took out still has to recover, unless --now is given.",
      "",
      "Examples:",
      "  switchback restore wechat",
      "  switchback restore wechat --now --reason 'the probe URL was wrong'"
    })
final class RestoreCommand extends OverrideCommand {
  @Option(names = "--now", description = "Also skip recovery and the ramp.")
  private boolean now;

  @Option(names = "--reason", paramLabel = "TEXT", description = "Why, for the history.")
  private @Nullable String reason;

  @Override
  Intervention intervention(String channel) {
    return Intervention.restore(channel, actor(), reason, now);
  }

  @Override
  Optional<String> caution(ChannelStatus before, Effect.Change after) {
    if (!after.inRotation()) {
      return Optional.of(
          "%s stays out of rotation: %s"
              .formatted(after.name(), RoutingText.whyOut(after.state())));
    }
    return now && before.failsAProbe()
        ? Optional.of(
            "a probe of "
                + after.name()
                + " is failing, so payments sent there may fail until it is degraded again")
        : Optional.empty();
  }
}
