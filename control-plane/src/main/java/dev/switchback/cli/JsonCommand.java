package dev.switchback.cli;

import dev.switchback.json.Json;
import picocli.CommandLine.Option;

/** A command that answers programs as well as people. */
abstract class JsonCommand extends ConfiguredCommand {
  @Option(names = "--json", description = "Print JSON.")
  boolean json;

  void print(Object document, Runnable forPeople) {
    if (json) {
      out().println(Json.pretty(document));
    } else {
      forPeople.run();
    }
  }
}
