package dev.switchback.ledger;

/** What never changes about an account. */
record Account(String id, String currency, boolean allowNegative, int shards) {
  static final int MAX_SHARDS = 64;

  Account {
    requireId("id", id);
    if (!currency.matches("[A-Z][A-Z0-9_]{1,15}")) {
      throw new IllegalArgumentException(
          "currency must be 2 to 16 letters, digits and _, such as CNY or POINTS");
    }
    if (shards < 1 || shards > MAX_SHARDS) {
      throw new IllegalArgumentException("shards must be from 1 to " + MAX_SHARDS);
    }
  }

  static void requireId(String field, String id) {
    if (!id.matches("\\P{Cc}{1,128}") || id.isBlank() || id.equals(".") || id.equals("..")) {
      throw new IllegalArgumentException(field + " must be 1 to 128 printable characters");
    }
  }

  /** Each shard stays within this, so that their sum fits without all of them being locked. */
  long shardLimit() {
    return Long.MAX_VALUE / shards;
  }
}
