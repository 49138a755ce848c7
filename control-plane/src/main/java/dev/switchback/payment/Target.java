package dev.switchback.payment;

import org.jspecify.annotations.Nullable;

/** Names a payment. An absent part matches anything; an attempt, a key or an order is present. */
public record Target(
    @Nullable String attempt,
    @Nullable String identity,
    @Nullable String key,
    @Nullable String order,
    @Nullable String channel) {

  public Target {
    if (attempt == null && key == null && order == null) {
      throw new IllegalArgumentException("a key or an order is required");
    }
  }

  public static Target attempt(String attempt) {
    return new Target(attempt, null, null, null, null);
  }

  public static Target key(String identity, String key) {
    return new Target(null, identity, key, null, null);
  }

  /** All that a provider knows of a payment. */
  public static Target order(String channel, String order) {
    return new Target(null, null, null, order, channel);
  }
}
