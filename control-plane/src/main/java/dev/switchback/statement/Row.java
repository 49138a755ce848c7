package dev.switchback.statement;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A payment or a refund on a statement.
 *
 * @param amount in minor units, never negative
 * @param reference the provider's id for the payment; empty when the statement has none
 */
public record Row(
    boolean refund, String order, long amount, @Nullable Instant time, String reference) {}
