package dev.switchback.bench;

import dev.switchback.system.harness.Checkout;
import java.nio.file.Path;

/** The Lua that other programs run for the benchmarks. */
final class Scripts {
  private Scripts() {}

  static Path path(String name) {
    return Checkout.root().resolve("system-tests/src/test/resources/bench").resolve(name);
  }
}
