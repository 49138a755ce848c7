package dev.switchback.config;

/** The optional ledger. */
public record LedgerConfig() {
  static LedgerConfig read(Section ledger) {
    return new LedgerConfig();
  }
}
