package dev.switchback.payment.resolver;

import dev.switchback.payment.Observation;
import dev.switchback.payment.Outcome;
import dev.switchback.payment.Payment;
import dev.switchback.payment.PaymentState;
import dev.switchback.payment.Reach;
import dev.switchback.payment.Source;
import dev.switchback.payment.Target;
import dev.switchback.payment.resolver.Questioner.Reply;
import dev.switchback.provider.Order;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.Function;

/** Queries or closes one attempt, and submits what that proved to the state machine. */
record Inquiry(
    Questioner questioner,
    Function<Observation, Outcome> stateMachine,
    BiConsumer<Payment, Boolean> markStuck,
    BiFunction<String, Order, List<Outcome>> bookPaid) {
  /**
   * The payment afterwards, and what was learned, in words for an operator.
   *
   * @param isKnown a source has named its state
   * @param isUnclosable of a close: no other would do better
   */
  record Result(Payment payment, String note, boolean isKnown, boolean isUnclosable) {
    Result(Payment payment, String note, boolean isKnown) {
      this(payment, note, isKnown, false);
    }

    Result notClosed(StatusAnswer close) {
      String why = close.describe();
      return new Result(
          payment,
          why.equals(note) ? "not closed: " + why : "not closed (%s); %s".formatted(why, note),
          isKnown,
          close.equals(StatusAnswer.NoProof.UNCLOSABLE));
    }
  }

  boolean canClose(Payment payment) {
    return questioner.canClose(payment);
  }

  Reach reach(Payment payment) {
    return new Reach(questioner.canQuery(payment), whyNotCancel(payment).isEmpty());
  }

  /** Of an attempt that is open or paid, in words for an operator. */
  Optional<String> whyNotCancel(Payment payment) {
    if (payment.isRefund()) {
      return Optional.of("a refund cannot be called back");
    } else if (payment.conflictOpen()) {
      return Optional.of("money was paid, and its conflict must be resolved");
    } else if (payment.state().isPaid()) {
      return Optional.of("it is SUCCEEDED, so only a refund returns the money");
    } else if (!payment.state().awaitsNews()) {
      return Optional.of("it is still being sent, and a close could overtake it; try again");
    } else if (!canClose(payment)) {
      return Optional.of(
          "neither a provider nor a cancel_url can close it; close it at the provider, then resolve it");
    }
    return Optional.empty();
  }

  /** {@code beforeCall} runs before each call to a source, and may hold it back. */
  Result query(Payment payment, Runnable beforeCall) {
    return submit(payment, questioner.ask(Source.QUERY, payment, beforeCall));
  }

  /** Queries, and tells whether a source has said that it is not paid so far. */
  boolean findsUnpaid(Payment payment) {
    Reply reply = questioner.ask(Source.QUERY, payment, () -> {});
    submit(payment, reply);
    return questioner.showsUnpaid(reply, payment);
  }

  /**
   * Closes, then asks once more: the customer may have paid at the same moment. A close answers
   * with the order's real state, so it stands even if that query fails.
   */
  Result close(Payment payment, Runnable beforeCall) {
    Reply close = questioner.ask(Source.CLOSE, payment, beforeCall);
    Reply query = questioner.ask(Source.QUERY, payment, beforeCall);
    // A close that finds nothing is no proof, since it stops nothing from being created later.
    boolean closeDecides =
        close.answer() instanceof StatusAnswer.Says says
            && says.state().isSettled()
            && !query.answer().says(PaymentState.SUCCEEDED);
    return closeDecides ? submit(payment, close) : submit(payment, query).notClosed(close.answer());
  }

  private Result submit(Payment payment, Reply reply) {
    String heard = reply.answer().describe();
    if (reply.answer() instanceof StatusAnswer.NoProof) {
      return new Result(payment, heard, false);
    }
    // Redis may yet lose that it is PENDING, and would then release what can still be paid.
    if (payment.state() == PaymentState.PENDING && !(reply.answer() instanceof StatusAnswer.Says)) {
      return new Result(payment, heard + ", which proves nothing of what is PENDING", false);
    }
    if (reply.answer() instanceof StatusAnswer.Says says && says.paid() != null) {
      return book(payment, says.paid());
    }
    Outcome outcome = stateMachine.apply(observation(payment, reply));
    if (reply.answer() instanceof StatusAnswer.Says says && says.isStuck() != null) {
      markStuck.accept(payment, says.isStuck());
    }
    return new Result(
        Objects.requireNonNullElse(outcome.payment(), payment),
        outcome.reason() == null ? heard : heard + ": " + outcome.reason(),
        reply.answer() instanceof StatusAnswer.Says);
  }

  /** What was found by the order may turn out to be another attempt's success. */
  private Result book(Payment payment, Order paid) {
    String heard = "SUCCEEDED as " + paid.number();
    for (Outcome outcome : bookPaid.apply(payment.channel(), paid)) {
      Payment booked = outcome.payment();
      if (booked != null && booked.attempt().equals(payment.attempt())) {
        return new Result(
            booked, outcome.reason() == null ? heard : heard + ": " + outcome.reason(), true);
      }
    }
    return new Result(payment, heard + ", which is another attempt of its order", false);
  }

  private static Observation observation(Payment payment, Reply reply) {
    Observation.Question question = Objects.requireNonNull(reply.question());
    Target asked = Target.attempt(payment, null, question.number());
    if (reply.answer() instanceof StatusAnswer.Says says) {
      return Observation.answering(question, reply.call(), says.state(), asked)
          .withAmount(says.amount(), says.currency())
          .withReference(says.reference());
    }
    return Observation.answering(question, reply.call(), null, asked)
        .withDetail("NOT_FOUND after the grace");
  }
}
