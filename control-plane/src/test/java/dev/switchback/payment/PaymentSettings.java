package dev.switchback.payment;

import dev.switchback.config.ConfigFile;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/** Reads the {@code payments} section, written on one line without the outer braces. */
public final class PaymentSettings {
  private PaymentSettings() {}

  public static PaymentsConfig payments(String settings) {
    try {
      Path file = Files.createTempFile("switchback", ".yml");
      try {
        Files.writeString(file, "payments: {" + settings + "}");
        return ConfigFile.read(
            file, Map.of(), root -> PaymentsConfig.read(root.section("payments")));
      } finally {
        Files.delete(file);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
