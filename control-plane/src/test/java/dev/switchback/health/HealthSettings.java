package dev.switchback.health;

import static dev.switchback.config.InlineSection.read;

import dev.switchback.health.probe.ProbesConfig;
import java.net.URI;

/** The {@code health} and {@code probes} sections, each written on one line. */
public final class HealthSettings {
  private HealthSettings() {}

  public static HealthConfig health(String settings) {
    return read("health", settings, keys -> HealthConfig.read(keys, URI.create("http://daemon")));
  }

  static ProbesConfig probes(String settings) {
    return read("probes", settings, keys -> ProbesConfig.read(keys, null));
  }
}
