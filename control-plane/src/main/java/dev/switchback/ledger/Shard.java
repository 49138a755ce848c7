package dev.switchback.ledger;

/** One row of an account's balance. */
record Shard(String account, int shard, long balance, long held) {}
