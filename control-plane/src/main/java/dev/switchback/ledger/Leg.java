package dev.switchback.ledger;

/** An amount, in minor units, on its way from one account to another. */
record Leg(String from, String to, long amount) {
  Leg {
    Account.requireId("from", from);
    Account.requireId("to", to);
    if (from.equals(to)) {
      throw new IllegalArgumentException("from and to must be different accounts");
    }
    if (amount <= 0) {
      throw new IllegalArgumentException("amount must be above 0");
    }
  }
}
