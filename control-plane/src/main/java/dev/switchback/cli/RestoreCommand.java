package dev.switchback.cli;

import dev.switchback.routing.Intervention;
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
}
