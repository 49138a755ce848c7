package dev.switchback.cli;

import dev.switchback.Refusal;
import dev.switchback.files.FileProblems;
import dev.switchback.files.Resources;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;

@Command(
    name = "init",
    description = "Write a starter configuration. An existing file is never replaced.",
    footer = {"", "Example:", "  switchback init -c switchback.yml"})
final class InitCommand extends ConfiguredCommand {
  @Override
  public Integer call() {
    try {
      Files.createDirectories(configFile().toAbsolutePath().resolveSibling("."));
      Files.writeString(configFile(), Resources.text("starter.yml"), StandardOpenOption.CREATE_NEW);
    } catch (FileAlreadyExistsException e) {
      throw new Refusal(e.getFile() + " already exists, and is left as it is", e);
    } catch (IOException e) {
      throw FileProblems.refusal(configFile(), e);
    }
    out().println("Wrote " + configFile() + ". Set gateway.backend and your channels, then run");
    out().println("  switchback up -c " + configFile());
    out().println("It only observes at first. The top of the file says how to go on.");
    return ExitCode.OK;
  }
}
