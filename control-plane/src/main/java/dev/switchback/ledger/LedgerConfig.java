package dev.switchback.ledger;

import dev.switchback.config.Section;
import dev.switchback.config.Values;
import java.time.Duration;

/** The optional ledger. */
public record LedgerConfig(boolean enabled, Duration holdExpiry) {
  public static LedgerConfig read(Section ledger) {
    return new LedgerConfig(
        ledger.get("enabled", Values::bool, false),
        ledger.get("hold_expiry", Values::duration, Duration.ofMinutes(30)));
  }
}
