package dev.switchback.ledger;

import java.time.Instant;

/** Money that has moved. */
record Transfer(String id, String from, String to, long amount, Instant createdAt) {}
