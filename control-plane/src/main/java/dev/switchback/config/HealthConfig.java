package dev.switchback.config;

/** When channels degrade and recover. */
public record HealthConfig() {
  static HealthConfig read(Section health) {
    return new HealthConfig();
  }
}
