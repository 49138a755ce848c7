package dev.switchback.drill;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;

/** The text files in the drill's jar, which the product's class loader does not see. */
final class Templates {
  private Templates() {}

  static String text(String name) throws IOException {
    try (InputStream in = Templates.class.getResourceAsStream("/drill/" + name)) {
      return new String(requireNonNull(in, name).readAllBytes(), UTF_8);
    }
  }
}
