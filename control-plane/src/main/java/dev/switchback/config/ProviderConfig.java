package dev.switchback.config;

/** A channel's credentials at its provider. */
public record ProviderConfig() {
  static ProviderConfig read(Section provider) {
    return new ProviderConfig();
  }
}
