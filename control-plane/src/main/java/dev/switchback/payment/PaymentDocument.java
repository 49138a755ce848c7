package dev.switchback.payment;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * An attempt as the API and the events show it.
 *
 * @param kind absent from a payment, as are {@code refund} and {@code payment}
 * @param refund the merchant's number for a refund
 * @param payment the attempt whose money a refund returns
 * @param channel absent from a refund for an order that was never seen
 * @param divertedFrom the channel whose turn it was, if that was held back
 */
public record PaymentDocument(
    String attempt,
    @Nullable AttemptKind kind,
    @Nullable String key,
    @Nullable String refund,
    @Nullable String order,
    @Nullable String payment,
    @Nullable String identity,
    PaymentState status,
    @Nullable String channel,
    @Nullable String divertedFrom,
    @Nullable String channelReference,
    @Nullable Long amount,
    @Nullable Long paidAmount,
    @Nullable String currency,
    Instant createdAt,
    Instant updatedAt,
    @Nullable Instant expiresAt,
    @Nullable Conflict conflict) {

  public record Conflict(String kind, boolean open) {}

  public static PaymentDocument of(Payment payment) {
    Payment.Refund refund = payment.refund();
    return new PaymentDocument(
        payment.attempt(),
        refund == null ? null : payment.kind(),
        payment.key(),
        refund == null ? null : refund.number(),
        payment.order(),
        refund == null ? null : refund.payment(),
        payment.identity().isEmpty() ? null : payment.identity(),
        payment.state(),
        payment.channel().equals(Payment.NO_CHANNEL) ? null : payment.channel(),
        payment.divertedFrom(),
        payment.channelReference(),
        payment.amount(),
        payment.paidAmount(),
        payment.currency(),
        Instant.ofEpochMilli(payment.createdMs()),
        Instant.ofEpochMilli(payment.updatedMs()),
        payment.expiresMs() == null ? null : Instant.ofEpochMilli(payment.expiresMs()),
        payment.conflict() == null
            ? null
            : new Conflict(payment.conflict(), payment.conflictOpen()));
  }
}
