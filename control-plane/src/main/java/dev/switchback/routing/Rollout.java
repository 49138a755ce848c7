package dev.switchback.routing;

import java.util.List;

/**
 * Which gateways confirmed a stored override. The others apply it as soon as they read Redis.
 *
 * @param silent stopped, or cut off from Redis
 * @param late reporting to Redis, yet without the override when the wait ran out
 */
public record Rollout(List<String> applied, List<String> silent, List<String> late, long tookMs) {}
