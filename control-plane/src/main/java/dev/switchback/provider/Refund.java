package dev.switchback.provider;

import org.jspecify.annotations.Nullable;

/**
 * A refund as the provider knows it. {@code number} is the merchant's number for the refund, and
 * {@code order} for the order that was paid. The amount is this refund's own, in minor units.
 *
 * @param merchantNumber where the provider makes the number: the merchant's, if it holds that
 */
public record Refund(
    String number,
    @Nullable String order,
    RefundState state,
    @Nullable Long amount,
    @Nullable String currency,
    @Nullable String providerId,
    @Nullable String merchantNumber) {

  public Refund(
      String number,
      @Nullable String order,
      RefundState state,
      @Nullable Long amount,
      @Nullable String currency,
      @Nullable String providerId) {
    this(number, order, state, amount, currency, providerId, null);
  }

  /**
   * Under the number that its payment was asked about by, where the answer names a part of that.
   */
  public Refund ofOrder(String asked) {
    return new Refund(number, asked, state, amount, currency, providerId, merchantNumber);
  }

  /** A refund of which the provider told nothing but its state. */
  public static Refund bare(String number, RefundState state) {
    return new Refund(number, null, state, null, null, null);
  }
}
