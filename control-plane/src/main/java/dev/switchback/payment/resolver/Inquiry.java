package dev.switchback.payment.resolver;

import dev.switchback.payment.LivePayments;
import dev.switchback.payment.Observation;
import dev.switchback.payment.Outcome;
import dev.switchback.payment.Payment;
import dev.switchback.payment.PaymentState;
import dev.switchback.payment.Source;
import dev.switchback.payment.Target;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/** Puts a question about one payment to the first source that can answer, and submits the reply. */
record Inquiry(
    List<StatusSource> sources, LivePayments live, Duration notFoundGrace, Listener listener) {
  interface Listener {
    void answered(String channel, Source call, StatusAnswer answer);
  }

  /** The payment afterwards, and what was learned, in words for an operator. */
  record Result(Payment payment, String note) {}

  private record Reply(Source call, StatusAnswer answer, long askedAtNanos) {}

  boolean canClose(Payment payment) {
    return closer(payment).isPresent();
  }

  /** {@code beforeCall} runs before each call to a source, and may hold it back. */
  Result query(Payment payment, Runnable beforeCall) {
    return submit(payment, askForStatus(payment, beforeCall));
  }

  /** Closes, then asks once more: the customer may have paid at the same moment. */
  Result close(Payment payment, Runnable beforeCall) {
    StatusSource source = closer(payment).orElseThrow();
    beforeCall.run();
    long askedAt = System.nanoTime();
    Reply close = heard(payment, Source.CLOSE, source.close(payment), askedAt);
    Reply query = askForStatus(payment, beforeCall);
    // A close that finds nothing is no proof, since it stops nothing from being created later.
    boolean closeDecides =
        close.answer() instanceof StatusAnswer.Says says
            && says.state().isSettled()
            && !query.answer().says(PaymentState.SUCCEEDED);
    if (closeDecides) {
      return submit(payment, close);
    }
    Result result = submit(payment, query);
    return new Result(
        result.payment(), "not closed (%s); %s".formatted(describe(close), result.note()));
  }

  private Optional<StatusSource> closer(Payment payment) {
    return sources.stream().filter(source -> source.canClose(payment)).findFirst();
  }

  private Reply askForStatus(Payment payment, Runnable beforeCall) {
    for (StatusSource source : sources) {
      if (source.canQuery(payment)) {
        beforeCall.run();
        long askedAt = System.nanoTime();
        return heard(payment, Source.QUERY, source.query(payment), askedAt);
      }
    }
    return new Reply(
        Source.QUERY,
        new StatusAnswer.NoProof("no status_url or provider can be asked about it"),
        0);
  }

  private Reply heard(Payment payment, Source call, StatusAnswer answer, long askedAtNanos) {
    listener.answered(payment.channel(), call, answer);
    return new Reply(call, answer, askedAtNanos);
  }

  private Result submit(Payment payment, Reply reply) {
    if (reply.answer() instanceof StatusAnswer.NoProof) {
      return new Result(payment, describe(reply));
    }
    Outcome outcome = live.observe(observation(payment, reply));
    String reason =
        outcome.result() == Outcome.Result.MISSING ? "Redis does not hold it" : outcome.reason();
    return new Result(
        Objects.requireNonNullElse(outcome.payment(), payment),
        reason == null ? describe(reply) : describe(reply) + ": " + reason);
  }

  private Observation observation(Payment payment, Reply reply) {
    Target asked = new Target(payment.attempt(), null, null, null, payment.channel());
    Observation.Question question =
        new Observation.Question(reply.askedAtNanos(), notFoundGrace, false);
    if (reply.answer() instanceof StatusAnswer.Says says) {
      return Observation.answering(question, reply.call(), says.state(), asked)
          .withAmount(says.amount(), says.currency())
          .withReference(says.reference());
    }
    return Observation.answering(question, reply.call(), null, asked)
        .withDetail("NOT_FOUND after the grace");
  }

  private static String describe(Reply reply) {
    return reply.answer() instanceof StatusAnswer.NoProof none ? none.why() : reply.answer().word();
  }
}
