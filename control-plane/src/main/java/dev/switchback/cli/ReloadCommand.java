package dev.switchback.cli;

import dev.switchback.Refusal;
import dev.switchback.process.ReloadEndpoint;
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
    List<String> parts = ReloadEndpoint.reload(dataDir, source());
    if (parts.isEmpty()) {
      throw new Refusal(
          "no gateway or daemon runs with data_dir "
              + dataDir
              + "; start them with `switchback up`, or restart them if they are an earlier release");
    }
    parts.forEach(part -> out().println("The " + part + " now runs on " + configFile() + "."));
    config().forObserving().warning().ifPresent(out()::println);
    return ExitCode.OK;
  }
}
