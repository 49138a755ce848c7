package dev.switchback.payment;

import dev.switchback.Refusal;
import dev.switchback.payment.Outcome.Result;
import java.util.List;

/** Takes news from callbacks, reports, statements and operators to the attempt that it is about. */
public record Observations(LivePayments live, Journal journal, Commits commits) {

  /** Returns once the journal has the result, so that the sender may be told to forget it. */
  public Outcome submit(Observation observation) {
    Outcome outcome = apply(observation);
    // Also when nothing changed: the first copy of this news may still be only in Redis.
    if (outcome.payment() != null) {
      commits.awaitRevision(outcome.payment(), outcome.result() == Result.APPLIED);
    }
    return outcome;
  }

  /** Returns once Redis has the result, which the journal gets when a daemon next drains. */
  public Outcome apply(Observation observation) {
    Outcome outcome = live.observe(observation);
    if (outcome.result() != Result.MISSING) {
      return outcome;
    }
    // Redis indexes only the attempts that still matter, and only within their identity.
    commits.catchUp();
    List<Payment> attempts = journal.find(observation.target());
    if (attempts.isEmpty()) {
      return observation.target().attempt() == null ? live.observeUnseen(observation) : outcome;
    }
    refuseToGuessBetweenIdentities(attempts);
    return live.observe(observation, attempts.get(0));
  }

  private static void refuseToGuessBetweenIdentities(List<Payment> attempts) {
    long identities =
        attempts.stream()
            .filter(attempt -> attempt.state() != PaymentState.RELEASED)
            .map(Payment::identity)
            .distinct()
            .count();
    if (identities > 1) {
      throw new Refusal(identities + " identities have such a payment; name the identity");
    }
  }
}
