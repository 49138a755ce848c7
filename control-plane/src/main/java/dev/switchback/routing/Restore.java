package dev.switchback.routing;

/** An operator put a channel back without recovery or ramp. */
public record Restore(String id, String by, long atMs) {}
