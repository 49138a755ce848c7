package dev.switchback.config;

/** What an answer of the backend means. */
public record OutcomeRule() {
  static OutcomeRule read(Section rule) {
    return new OutcomeRule();
  }
}
