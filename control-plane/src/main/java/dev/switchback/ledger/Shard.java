package dev.switchback.ledger;

/** One row of an account's balance. */
public record Shard(String account, int shard, long balance, long held) {}
