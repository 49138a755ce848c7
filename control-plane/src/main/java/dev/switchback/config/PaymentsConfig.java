package dev.switchback.config;

/** How payments are recognised and settled. */
public record PaymentsConfig() {
  static PaymentsConfig read(Section payments) {
    return new PaymentsConfig();
  }
}
