package dev.switchback.payment;

/**
 * What can be done about an open attempt.
 *
 * @param askable a provider or the service can be asked what became of it
 * @param cancellable one of them can be asked to close it
 */
public record Reach(boolean askable, boolean cancellable) {}
