package dev.switchback.config;

/** Where the gateway listens, and what it forwards to. */
public record GatewayConfig() {
  static GatewayConfig read(Section gateway) {
    return new GatewayConfig();
  }
}
