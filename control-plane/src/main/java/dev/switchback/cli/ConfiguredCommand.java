package dev.switchback.cli;

import dev.switchback.Refusal;
import dev.switchback.config.ConfigSource;
import dev.switchback.daemon.Config;
import dev.switchback.process.Host;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Help.Ansi;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** What every command shares: the configuration file, and somewhere to print. */
abstract class ConfiguredCommand implements Callable<Integer> {
  @Spec private CommandSpec spec;

  @Option(
      names = {"-c", "--config"},
      paramLabel = "FILE",
      defaultValue = "${env:SWITCHBACK_CONFIG:-switchback.yml}",
      description = "The configuration file (default: $SWITCHBACK_CONFIG, or switchback.yml).")
  private Path configFile;

  private @Nullable Config config;

  private @Nullable ConfigSource source;

  ConfigSource source() {
    if (source == null) {
      source = ConfigSource.read(configFile);
    }
    return source;
  }

  Path configFile() {
    return configFile;
  }

  Config config() {
    if (config == null) {
      config = Config.of(source());
    }
    return config;
  }

  PrintWriter out() {
    return spec.commandLine().getOut();
  }

  /** A file that was cut short must not pass for a whole one. */
  void requireWholeOutput() {
    if (out().checkError()) {
      throw new Refusal("the export is incomplete: its output was closed, or the disk is full");
    }
  }

  PrintWriter err() {
    return spec.commandLine().getErr();
  }

  void warn(String warning) {
    err().println(Table.plain("switchback: " + warning));
  }

  Ansi ansi() {
    return spec.commandLine().getColorScheme().ansi();
  }

  void print(Table table) {
    table.print(out(), ansi());
  }

  ParameterException usageError(String message) {
    return new ParameterException(spec.commandLine(), message);
  }

  /** The name, once it is known to be a configured channel's. */
  String knownChannel(String name) {
    if (!config().channels().containsKey(name)) {
      throw usageError(
          "unknown channel '%s'; %s has %s"
              .formatted(name, configFile, String.join(", ", config().channels().keySet())));
    }
    return name;
  }

  /** Who the audit trail names: the person behind sudo, where there is one. */
  static String actor() {
    return Objects.requireNonNullElse(System.getenv("SUDO_USER"), System.getProperty("user.name"))
        + "@"
        + Host.name();
  }
}
