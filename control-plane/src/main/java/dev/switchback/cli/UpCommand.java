package dev.switchback.cli;

import dev.switchback.daemon.Supervisor;
import dev.switchback.process.Foreground;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;

@Command(
    name = "up",
    description = {
      "Run the gateway, the daemon and, unless one is configured, a private Redis.",
      "A part that dies is restarted. SIGTERM or Ctrl-C lets requests finish, then stops all."
    },
    footer = {"", "Example:", "  switchback up -c /etc/switchback/switchback.yml"})
final class UpCommand extends ConfiguredCommand {
  @Override
  public Integer call() {
    Foreground.run(foreground -> Supervisor.startAll(foreground, source(), Main.class));
    return ExitCode.OK;
  }
}
