package dev.switchback.payment;

import com.fasterxml.jackson.annotation.JsonValue;
import java.math.BigInteger;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.Stream;

/** Where an order stands, in the one word that decides what its customer can be told. */
public enum Standing {
  PAID,
  REFUNDING,
  PARTLY_REFUNDED,
  REFUNDED,
  PAID_TWICE,
  PAID_AFTER_FAILURE,
  CONFLICT,
  SENDING,
  AWAITING_PAYMENT,
  UNKNOWN,
  NOT_PAID,
  NEVER_SEEN;

  @JsonValue
  public String word() {
    return name().toLowerCase(Locale.ROOT);
  }

  /**
   * @param attempts to pay, newest first
   * @param refunds all of the order's, also those inside an attempt
   */
  static Standing of(List<PaymentHistory> attempts, List<PaymentHistory> refunds) {
    List<PaymentHistory> kept = attempts.stream().filter(Standing::keepsMoney).toList();
    // Two attempts that a channel knows by one number are one charge.
    if (kept.stream().map(Standing::charge).distinct().count() > 1) {
      return PAID_TWICE;
    }
    if (Stream.concat(attempts.stream(), refunds.stream())
        .anyMatch(any -> any.record().conflictOpen())) {
      boolean onlyLate =
          !kept.isEmpty() && kept.stream().allMatch(one -> isLateSuccess(one.record()));
      return onlyLate ? PAID_AFTER_FAILURE : CONFLICT;
    }
    if (!kept.isEmpty()) {
      return ofPaid(kept.get(0));
    }
    return attempts.stream()
        .filter(attempt -> !attempt.record().state().isSettled())
        .findFirst()
        .map(open -> ofOpen(open.record().state()))
        .or(
            () ->
                attempts.stream()
                    .filter(attempt -> attempt.record().state().isPaid())
                    .filter(attempt -> !isEarlierSale(attempt.record(), attempts))
                    .findFirst()
                    .map(Standing::ofPaid))
        .orElse(attempts.isEmpty() ? NEVER_SEEN : NOT_PAID);
  }

  /** One whose lock has ended was an earlier sale under the same number. */
  private static boolean keepsMoney(PaymentHistory attempt) {
    Payment payment = attempt.record();
    boolean wasCharged =
        (payment.state().isPaid() && !payment.lockEnded()) || isLateSuccess(payment);
    return wasCharged && !isWhollyRefunded(attempt);
  }

  /** Its lock may also have ended because its key was used for another order. */
  private static boolean isEarlierSale(Payment paid, List<PaymentHistory> attempts) {
    return paid.lockEnded()
        && attempts.stream()
            .map(PaymentHistory::record)
            .anyMatch(other -> !other.unseen() && other.createdMs() > paid.createdMs());
  }

  private static boolean isLateSuccess(Payment payment) {
    return payment.conflictOpen()
        && "late_success".equals(payment.conflict())
        && payment.state().kind() == PaymentState.Kind.UNPAID;
  }

  private static List<String> charge(PaymentHistory attempt) {
    Payment payment = attempt.record();
    return List.of(
        payment.channel(), Objects.requireNonNullElse(payment.number(), payment.attempt()));
  }

  private static Standing ofOpen(PaymentState state) {
    return switch (state.kind()) {
      case SENDING -> SENDING;
      case PAYABLE -> AWAITING_PAYMENT;
      default -> UNKNOWN;
    };
  }

  private static Standing ofPaid(PaymentHistory attempt) {
    PaymentHistory.Returned returned = Objects.requireNonNull(attempt.returned());
    if (returned.refunding().signum() > 0
        || refundsOf(attempt).anyMatch(refund -> !refund.state().isSettled())) {
      return REFUNDING;
    }
    if (isWhollyRefunded(attempt)) {
      return REFUNDED;
    }
    boolean hasGoneBack =
        returned.refunded().signum() > 0
            || refundsOf(attempt).anyMatch(refund -> refund.state().isPaid());
    return hasGoneBack ? PARTLY_REFUNDED : PAID;
  }

  /** Of an unknown amount, only a refund of all that was left proves it. */
  private static boolean isWhollyRefunded(PaymentHistory attempt) {
    PaymentHistory.Returned returned = Objects.requireNonNull(attempt.returned());
    Long paid = attempt.record().movedAmount();
    return paid == null
        ? refundsOf(attempt)
            .anyMatch(refund -> refund.state().isPaid() && Refunds.takesRest(refund))
        : returned.refunded().signum() > 0
            && returned.refunded().compareTo(BigInteger.valueOf(paid)) >= 0;
  }

  private static Stream<Payment> refundsOf(PaymentHistory attempt) {
    return attempt.refunds().stream().map(PaymentHistory::record);
  }
}
