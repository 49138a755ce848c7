package dev.switchback.config;

/** A channel's probes. */
public record ProbesConfig() {
  static ProbesConfig read(Section probes) {
    return new ProbesConfig();
  }
}
