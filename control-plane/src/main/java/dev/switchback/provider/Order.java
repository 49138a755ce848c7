package dev.switchback.provider;

import org.jspecify.annotations.Nullable;

/** What a provider says of an order. The amount is in minor units. */
public record Order(
    String number,
    OrderState state,
    @Nullable Long amount,
    @Nullable String currency,
    @Nullable String providerId) {

  public Order(String number, OrderState state) {
    this(number, state, null, null, null);
  }
}
