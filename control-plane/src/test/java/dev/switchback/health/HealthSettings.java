package dev.switchback.health;

import dev.switchback.config.ConfigFile;
import dev.switchback.config.Section;
import dev.switchback.health.probe.ProbesConfig;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.Function;

/** Reads one section's settings, written on one line without the outer braces. */
public final class HealthSettings {
  private HealthSettings() {}

  public static HealthConfig health(String settings) {
    return read("health", settings, keys -> HealthConfig.read(keys, URI.create("http://daemon")));
  }

  static ProbesConfig probes(String settings) {
    return read("probes", settings, keys -> ProbesConfig.read(keys, null));
  }

  private static <T> T read(String section, String settings, Function<Section, T> reader) {
    try {
      Path file = Files.createTempFile("switchback", ".yml");
      try {
        Files.writeString(file, section + ": {" + settings + "}");
        return ConfigFile.read(file, Map.of(), root -> reader.apply(root.section(section)));
      } finally {
        Files.delete(file);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
