package dev.switchback.cli;

import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** The length of a list. */
final class ListOptions {
  private static final int MAX_LIMIT = 1000;

  @Spec(Spec.Target.MIXEE)
  private CommandSpec command;

  @Option(
      names = {"-n", "--limit"},
      paramLabel = "N",
      defaultValue = "50",
      description = "How many, up to " + MAX_LIMIT + " (default: ${DEFAULT-VALUE}).")
  private int limit;

  int limit() {
    if (limit < 1 || limit > MAX_LIMIT) {
      throw new ParameterException(
          command.commandLine(), "--limit is from 1 to " + MAX_LIMIT + ", not " + limit);
    }
    return limit;
  }
}
