package dev.switchback.report;

import dev.switchback.payment.AttemptKind;
import dev.switchback.payment.PaymentState;
import java.math.BigInteger;
import org.jspecify.annotations.Nullable;

/**
 * Attempts that count alike, and the rule for how they count.
 *
 * @param unguarded they stand for successes that never passed the gateway
 */
record Group(
    String channel,
    @Nullable String currency,
    AttemptKind kind,
    PaymentState state,
    boolean unguarded,
    boolean inConflict,
    Size size) {

  /** How many there are, how many of them have an amount, and the sum of those amounts. */
  record Size(long count, long withAmount, BigInteger total) {
    Size negated() {
      return new Size(-count, -withAmount, total.negate());
    }
  }

  void addTo(Figures figures) {
    if (inConflict) {
      figures.add(currency, Figure.CONFLICTS, size.count());
    }
    if (kind == AttemptKind.PAYMENT) {
      addPayments(figures);
    } else if (state.isPaid()) {
      figures.add(currency, Figure.REFUNDS, size.count());
      figures.add(currency, Figure.REFUNDS_WITHOUT_AMOUNT, size.count() - size.withAmount());
      figures.add(currency, Figure.REFUNDED_TOTAL, size.total());
    } else if (!state.isSettled()) {
      figures.add(currency, Figure.OPEN_REFUNDS, size.count());
    }
  }

  private void addPayments(Figures figures) {
    figures.add(currency, Figure.ATTEMPTS, size.count());
    figures.add(currency, outcome(), size.count());
    if (state.isPaid()) {
      figures.add(currency, Figure.UNGUARDED, unguarded ? size.count() : 0);
      figures.add(currency, Figure.PAID_WITHOUT_AMOUNT, size.count() - size.withAmount());
      figures.add(currency, Figure.PAID_TOTAL, size.total());
    } else if (inConflict) {
      // Only a verified success puts an unpaid payment in conflict.
      figures.add(currency, Figure.CONFLICT_TOTAL, size.total());
    }
  }

  private Figure outcome() {
    return switch (state) {
      case SUCCEEDED -> Figure.SUCCEEDED;
      case FAILED -> Figure.DECLINED;
      case CANCELLED -> Figure.CANCELLED;
      case RELEASED -> Figure.RELEASED;
      case IN_FLIGHT, UNKNOWN, PENDING -> Figure.OPEN;
    };
  }
}
