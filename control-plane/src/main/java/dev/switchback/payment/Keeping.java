package dev.switchback.payment;

import java.time.Duration;
import java.util.function.Predicate;

/**
 * How long Redis keeps an attempt that the journal has. Its lock stays in any case.
 *
 * @param isAskedAbout whether the resolver has somebody to ask on a channel
 */
public record Keeping(Duration retention, Predicate<String> isAskedAbout) {

  /** An open payment stays for as long as there is somebody to ask about it. */
  public boolean leavesAfterRetention(Payment payment) {
    return !payment.conflictOpen()
        && (payment.state().isSettled()
            || (payment.state().awaitsNews() && !isAskedAbout.test(payment.channel())));
  }
}
