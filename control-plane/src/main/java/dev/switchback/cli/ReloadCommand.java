package dev.switchback.cli;

import dev.switchback.Refusal;
import dev.switchback.launch.Control;
import dev.switchback.launch.DaemonProcess;
import dev.switchback.launch.Supervisor;
import java.nio.file.Path;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;

@Command(
    name = "reload",
    description = {
      "Apply the configuration to the gateway and daemon that run on this machine.",
      "No request is dropped. If the file is bad, they keep the old one."
    },
    footer = {"", "Example:", "  switchback check && switchback reload"})
final class ReloadCommand extends ConfiguredCommand {
  @Override
  public Integer call() {
    Path dataDir = config().dataDir();
    boolean anyRuns = false;
    for (String part : List.of(Supervisor.PART, DaemonProcess.PART)) {
      if (Control.reload(dataDir, part, source())) {
        out().println("The " + part + " now runs on " + configFile() + ".");
        anyRuns = true;
      }
    }
    if (!anyRuns) {
      throw new Refusal("no gateway or daemon runs with data_dir " + dataDir);
    }
    return ExitCode.OK;
  }
}
