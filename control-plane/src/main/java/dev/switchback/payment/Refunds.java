package dev.switchback.payment;

import dev.switchback.json.Json;
import java.math.BigInteger;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Adds up the refunds of one attempt to pay, as new_refunds.lua does; refund_totals.json tests
 * both.
 */
final class Refunds {
  static final int MOST_SHOWN = 100;

  /** How long after its deadline a refund may still reach the service. */
  private static final Duration LINGER = Duration.ofMinutes(10);

  private final Payment payment;
  private final List<PaymentHistory> shown = new ArrayList<>();
  // Refunds that have no cap can add up to more than a long holds.
  private BigInteger refunded = BigInteger.ZERO;
  private BigInteger refunding = BigInteger.ZERO;
  private long omitted;

  Refunds(Payment payment) {
    this.payment = payment;
  }

  /**
   * Two attempts that a channel knows by one number are one charge. A refund that had landed before
   * an attempt began returned other money, unless that attempt only records a charge from long
   * before. One that was sent on trust returned money of no known charge, and a later attempt may
   * be credited with that same money.
   */
  private boolean owns(Payment refund) {
    Payment.Refund of = Objects.requireNonNull(refund.refund());
    boolean isSameCharge =
        of.payment() == null
            || (refund.channel().equals(payment.channel())
                && Objects.equals(
                    of.paidAs() != null ? of.paidAs() : refund.order(), payment.number()));
    boolean isEarlier = refund.createdMs() < payment.createdMs();
    return payment.attempt().equals(of.payment())
        || (isSameCharge && (!isEarlier || has(refund, "on_trust") || payment.unseen()))
        || (isEarlier && mayBeOvertaken(refund));
  }

  /** A service returns whatever money the order has when the refund reaches it. */
  private boolean mayBeOvertaken(Payment refund) {
    return refund.channel().equals(payment.channel())
        && (!refund.state().isSettled() || refund.updatedMs() >= payment.createdMs())
        && payment.createdMs() <= refund.deadlineMs() + LINGER.toMillis();
  }

  /** One that asked for all that is left, before that was known, holds the whole payment. */
  private long amountOf(Payment refund) {
    Long amount = refund.movedAmount();
    if (amount == null && takesRest(refund)) {
      amount = paid();
    }
    return Objects.requireNonNullElse(amount, 0L);
  }

  static boolean takesRest(Payment refund) {
    return has(refund, "takes_rest");
  }

  private static boolean has(Payment refund, String flag) {
    return Json.tree(refund.json()).path(flag).asBoolean();
  }

  /** The lesser of what was asked and what a channel says was paid. */
  private @Nullable Long paid() {
    return Stream.of(payment.amount(), payment.paidAmount())
        .filter(Objects::nonNull)
        .min(Long::compare)
        .orElse(null);
  }

  Payment payment() {
    return payment;
  }

  /** Takes each refund of the payment's order, newest first. */
  void add(Payment refund, Supplier<PaymentHistory> history) {
    if (!refund.identity().equals(payment.identity()) || !owns(refund)) {
      return;
    }
    BigInteger amount = BigInteger.valueOf(amountOf(refund));
    if (refund.state().isPaid()) {
      refunded = refunded.add(amount);
    } else if (!refund.state().isSettled() || refund.conflictOpen()) {
      refunding = refunding.add(amount);
    }
    if (shown.size() < MOST_SHOWN) {
      shown.add(history.get());
    } else {
      omitted++;
    }
  }

  PaymentHistory.Returned document() {
    return new PaymentHistory.Returned(
        refunded, refunding, refundable(), List.copyOf(shown), omitted == 0 ? null : omitted);
  }

  private @Nullable BigInteger refundable() {
    Long paid = paid();
    boolean isUnpaid =
        payment.state().kind() == PaymentState.Kind.UNPAID && !payment.conflictOpen();
    return paid == null || isUnpaid
        ? null
        : BigInteger.valueOf(paid).subtract(refunded).subtract(refunding).max(BigInteger.ZERO);
  }
}
