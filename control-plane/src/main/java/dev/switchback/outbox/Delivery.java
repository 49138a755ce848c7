package dev.switchback.outbox;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** An event on its way to one receiver. With no {@code dueAt} it is a dead letter. */
public record Delivery(
    long seq,
    String receiver,
    Event event,
    int failures,
    @Nullable Instant dueAt,
    @Nullable String lastError) {}
