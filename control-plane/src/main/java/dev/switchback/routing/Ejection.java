package dev.switchback.routing;

/** A gateway took a channel out on the evidence of live traffic. */
public record Ejection(String id, String reason, String gateway, long atMs, long untilMs) {}
