package dev.switchback.reconcile;

import dev.switchback.config.Money;
import dev.switchback.reconcile.Difference.Kind;
import dev.switchback.reconcile.Runs.Carried;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Holds what was refunded of a paid order, on this day and before, against its payment. */
record RefundSums(StatementDay day, Tally tally, @Nullable Booking own, List<Carried> earlier) {

  /** For the refunds in one currency, which is empty if it is the statement's. */
  Optional<Difference> difference(String key, long amount) {
    String currency = key.isEmpty() ? null : key;
    String paidIn = tally.payments > 0 ? day.currencyOf(tally.currency) : journalCurrency();
    // A refund in the statement's own currency is checked with the journal's refund alone.
    if ((currency != null || tally.currency != null) && day.isAnotherCurrency(currency, paidIn)) {
      String detail = "refunded in " + day.currencyOf(currency) + ", but paid in " + paidIn;
      return Optional.of(of(Kind.REFUND_AMOUNT_DIFFERS, amount, currency, detail));
    }
    Long paid = own == null ? null : own.amount();
    if (tally.payments > 0) {
      paid = tally.paid;
    }
    long refunded =
        amount
            + earlier.stream()
                .filter(one -> day.currencyKey(one.currency()).equals(key))
                .mapToLong(Carried::refunded)
                .sum();
    if (paid == null || refunded <= paid) {
      return Optional.empty();
    }
    String detail = detail(refunded, paid, day.unitOf(currency, journalCurrency()));
    return Optional.of(of(Kind.REFUND_EXCEEDS_PAYMENT, refunded, currency, detail));
  }

  static String detail(long refunded, long paid, @Nullable String currency) {
    return "refunds so far come to %s of %s"
        .formatted(Money.text(refunded, currency), Money.text(paid, currency));
  }

  private @Nullable String journalCurrency() {
    return own == null ? null : own.currency();
  }

  private Difference of(Kind kind, long amount, @Nullable String currency, String detail) {
    return Difference.of(kind, tally.order, null, amount, currency, tally.reference, detail);
  }
}
