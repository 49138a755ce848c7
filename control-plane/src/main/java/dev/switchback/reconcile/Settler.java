package dev.switchback.reconcile;

import dev.switchback.payment.Observation;
import dev.switchback.payment.Outcome;
import dev.switchback.payment.PaymentState;
import dev.switchback.payment.Source;
import dev.switchback.payment.Target;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Submits a statement's payments and refunds to the state machine, during one run. */
final class Settler {
  private final StatementDay day;
  private final Function<Observation, Outcome> stateMachine;
  private long settled;
  private long settledRefunds;
  private @Nullable String failure;
  private boolean sparesOrdersPaidElsewhere;

  Settler(StatementDay day, Function<Observation, Outcome> stateMachine) {
    this.day = day;
    this.stateMachine = stateMachine;
  }

  /**
   * Another channel's file would dispute every order that failed here and was paid there. Those are
   * locked already, and are reported all the same.
   */
  void spareOrdersPaidElsewhere() {
    sparesOrdersPaidElsewhere = true;
  }

  boolean sparesOrdersPaidElsewhere() {
    return sparesOrdersPaidElsewhere;
  }

  /** The attempt's state afterwards. One that had ended unpaid gets a conflict. */
  PaymentState submit(Booking booking, long amount, @Nullable String currency) {
    return submit(booking, amount, currency, null, null);
  }

  /** An attempt whose answer was lost gains the row's number, by which later news will come. */
  PaymentState submit(Booking booking, Tally rows) {
    String lost = booking.channelReference() == null ? rows.stranger : null;
    return submit(booking, rows.firstPaid, rows.currency, rows.reference, lost);
  }

  private PaymentState submit(
      Booking booking,
      long amount,
      @Nullable String currency,
      @Nullable String reference,
      @Nullable String lostNumber) {
    boolean isRefund = booking.refund() != null;
    boolean awaitsItsOwnNews =
        switch (booking.state().kind()) {
          case SENDING -> true;
          // No goods wait for the news of a refund, and an open one holds its amount already.
          case PAYABLE -> !isRefund && !day.config().settlePending();
          case UNCONFIRMED, PAID, UNPAID -> false;
        };
    // A misread amount would settle the payment, or dispute it, wrongly.
    boolean hangsOnAMisreading =
        !booking.state().isSettled() && day.misreads(currency, booking.currency());
    // After one failure the rest would each wait out the same timeout.
    if (awaitsItsOwnNews || hangsOnAMisreading || failure != null) {
      return booking.state();
    }
    String number = lostNumber != null ? lostNumber : booking.number();
    Target target = new Target(booking.attempt(), null, null, null, null, isRefund ? null : number);
    Observation paid =
        Observation.of(Source.STATEMENT, PaymentState.SUCCEEDED, target)
            .withAmount(amount, day.currencyOf(currency))
            .withReference(reference)
            .with(lostNumber == null ? null : new Observation.Finding.GivesReference())
            .withDetail("on the statement of " + day.date());
    try {
      Outcome outcome = stateMachine.apply(paid);
      if (outcome.result() == Outcome.Result.APPLIED) {
        settled += isRefund ? 0 : 1;
        settledRefunds += isRefund ? 1 : 0;
      }
      return outcome.payment() == null ? booking.state() : outcome.payment().state();
    } catch (RuntimeException e) {
      failure =
          (isRefund ? "refunds" : "payments")
              + " could not be settled, so run it again: "
              + e.getMessage();
      return booking.state();
    }
  }

  long settled() {
    return settled;
  }

  long settledRefunds() {
    return settledRefunds;
  }

  @Nullable String failure() {
    return failure;
  }
}
