package dev.switchback.config;

/** Who hears of settled payments. */
public record OutboxConfig() {
  static OutboxConfig read(Section outbox) {
    return new OutboxConfig();
  }
}
