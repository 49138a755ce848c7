package dev.switchback.payment;

import dev.switchback.Refusal;
import dev.switchback.payment.Outcome.Result;
import java.util.List;
import java.util.Optional;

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
    String attempt = observation.target().attempt();
    if (attempt != null) {
      return applyTo(attempt, observation);
    }
    Outcome outcome = live.observe(observation);
    if (outcome.result() != Result.MISSING) {
      return outcome;
    }
    // Redis lists only the attempts that still matter, and only within their identity.
    commits.catchUp();
    List<Payment> attempts = journal.find(observation.target());
    if (attempts.isEmpty()) {
      return live.observeUnseen(observation);
    }
    refuseToGuessBetweenIdentities(attempts, observation);
    return applyTo(attempts.get(0).attempt(), observation);
  }

  /** The attempt as it is now, also after it has left Redis. */
  public Optional<Payment> current(String attempt) {
    return live.lookUp(attempt).or(() -> journal.holder(Target.attempt(attempt)));
  }

  private Outcome applyTo(String attempt, Observation observation) {
    return live.observe(observation, attempt, () -> journal.holder(Target.attempt(attempt)));
  }

  /** A released attempt was never paid, but its channel may still tell of its failure. */
  private static void refuseToGuessBetweenIdentities(List<Payment> attempts, Observation news) {
    boolean isSuccess = news.state() == PaymentState.SUCCEEDED;
    long identities =
        attempts.stream()
            .filter(attempt -> !attempt.unseen())
            .filter(attempt -> !isSuccess || attempt.state() != PaymentState.RELEASED)
            .map(Payment::identity)
            .distinct()
            .count();
    if (identities > 1) {
      throw new Refusal(identities + " identities have such a payment; name the identity");
    }
  }
}
