package dev.switchback.bench;

import dev.switchback.harness.Program;
import java.nio.file.Path;

/** The Lua that other programs run for the benchmarks. */
final class Scripts {
  private Scripts() {}

  static Path path(String name) {
    return Program.repository().resolve("system-tests/src/test/resources/bench").resolve(name);
  }
}
