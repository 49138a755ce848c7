package dev.switchback.cli;

import dev.switchback.config.ConfigException;
import dev.switchback.config.ConfigSource;
import dev.switchback.daemon.Config;
import dev.switchback.daemon.DaemonProcess;
import dev.switchback.json.Json;
import dev.switchback.process.Foreground;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;

@Command(
    name = "daemon",
    description = "Run the daemon alone: probes, journal, API and console.",
    footer = {"", "Example:", "  switchback daemon -c /etc/switchback/switchback.yml"})
final class DaemonCommand extends ConfiguredCommand {
  @Option(names = "--supervised", hidden = true, description = "`up` gives the configuration.")
  private boolean supervised;

  @Override
  public Integer call() throws IOException {
    Config config =
        supervised ? Config.of(Json.MAPPER.readValue(System.in, ConfigSource.class)) : config();
    if (config.redis().isPrivate() && !supervised) {
      throw new ConfigException(
          config.file(), "redis.url", "is required here; only `switchback up` runs its own Redis");
    }
    Foreground.run(foreground -> DaemonProcess.start(foreground, config));
    return ExitCode.OK;
  }
}
