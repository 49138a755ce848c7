package dev.switchback.payment.resolver;

import dev.switchback.payment.Observation.Question;
import dev.switchback.payment.Payment;
import dev.switchback.payment.PaymentState;
import dev.switchback.payment.Source;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Puts one question to a channel's sources in turn, until an answer is surely about the payment. A
 * source is passed over when it cannot tell the payment from another, and when it is a provider
 * whose "not found" is in doubt.
 *
 * @param sourcesOf by channel, the provider first
 */
record Questioner(
    Function<String, List<StatusSource>> sourcesOf,
    Confusion confusion,
    Witnesses witnesses,
    Duration grace,
    Clock clock,
    CallListener listener) {
  private static final String NOBODY = "no status_url or provider can be asked about it";

  /**
   * The answer is never {@link StatusAnswer.Missing}. Only "no proof" may lack a question.
   *
   * @param notFoundAt of "no proof": the provider that does not find it, which was too little to
   *     free it
   */
  record Reply(
      Source call,
      StatusAnswer answer,
      @Nullable Question question,
      @Nullable StatusSource notFoundAt) {}

  boolean canQuery(Payment payment) {
    return !sources(Source.QUERY, payment).isEmpty();
  }

  boolean canClose(Payment payment) {
    return !sources(Source.CLOSE, payment).isEmpty();
  }

  boolean allotsRequests(String channel) {
    return sourcesOf.apply(channel).stream().anyMatch(StatusSource::allotsRequests);
  }

  Reply ask(Source call, Payment payment, Runnable beforeCall) {
    Set<String> causes = new LinkedHashSet<>();
    List<StatusSource> confused = new ArrayList<>();
    StatusSource notFoundAt = null;
    for (StatusSource source : sources(call, payment)) {
      Optional<String> notAsked = confusion.whyNotAsk(source, call, payment);
      if (notAsked.isPresent()) {
        confused.add(source);
        causes.add(notAsked.get());
        continue;
      }
      boolean inGrace = clock.millis() < payment.deadlineMs() + grace.toMillis();
      boolean hasExpired = hasExpired(payment);
      Reply reply = call(source, call, payment, beforeCall);
      Optional<String> notBelieved = confusion.whyNotBelieve(source, call, payment, reply.answer());
      if (notBelieved.isPresent()) {
        confused.add(source);
        causes.add(notBelieved.get());
        continue;
      }
      StatusAnswer answer = reply.answer();
      if (answer instanceof StatusAnswer.Missing || answer.equals(StatusAnswer.NoProof.UNSCANNED)) {
        notFoundAt = source;
      }
      boolean nextMayKnow =
          answer.equals(new StatusAnswer.Missing(false))
              || (answer instanceof StatusAnswer.NoProof no && no.nextMayKnow());
      if (answer instanceof StatusAnswer.Missing missing) {
        answer = weigh(missing.expired() || hasExpired, source, payment, inGrace, beforeCall);
      } else if (answer instanceof StatusAnswer.NotFound
          && call == Source.QUERY
          && !payment.isRefund()) {
        answer = unlessStillPayable(confused, payment, beforeCall);
      }
      if (notFoundAt != null && !source.equals(notFoundAt) && wouldFree(answer)) {
        // The service may have asked only the provider whose "not found" was in doubt.
        Optional<String> elsewhere = witnesses.elsewhere(payment, beforeCall);
        answer = elsewhere.<StatusAnswer>map(StatusAnswer.NoProof::new).orElse(answer);
      }
      if (!(answer instanceof StatusAnswer.NoProof none)) {
        return new Reply(call, answer, reply.question(), null);
      }
      causes.add(none.why());
      // Of an order that may be unscanned, the service would only relay the same "not found".
      if (!nextMayKnow) {
        break;
      }
    }
    String why = causes.isEmpty() ? NOBODY : String.join("; ", causes);
    return new Reply(call, new StatusAnswer.NoProof(why), null, notFoundAt);
  }

  private static boolean wouldFree(StatusAnswer answer) {
    return answer instanceof StatusAnswer.Says says
        ? says.state().kind() == PaymentState.Kind.UNPAID
        : answer instanceof StatusAnswer.NotFound;
  }

  /** Whether it was not paid when the reply was given. It may still be paid later. */
  boolean showsUnpaid(Reply reply, Payment payment) {
    if (!(reply.answer() instanceof StatusAnswer.NoProof)) {
      return !reply.answer().says(PaymentState.SUCCEEDED);
    }
    StatusSource provider = reply.notFoundAt();
    return provider != null && witnesses.doubt(payment, provider, () -> {}).isEmpty();
  }

  private boolean hasExpired(Payment payment) {
    return !payment.isRefund()
        && payment.state().kind() == PaymentState.Kind.PAYABLE
        && payment.expiresMs() != null
        && clock.millis() >= payment.expiresMs();
  }

  private List<StatusSource> sources(Source call, Payment payment) {
    return sourcesOf.apply(payment.channel()).stream()
        .filter(
            source -> call == Source.CLOSE ? source.canClose(payment) : source.canQuery(payment))
        .toList();
  }

  private Reply call(StatusSource source, Source call, Payment payment, Runnable beforeCall) {
    beforeCall.run();
    Question question =
        new Question(
            System.nanoTime(),
            grace,
            source.naming(call).hasKey() && (!payment.isRefund() || payment.hasOwnKey()),
            source.namesChannel(call),
            source.number(call, payment));
    StatusAnswer answer = call == Source.CLOSE ? source.close(payment) : source.query(payment);
    listener.answered(payment.channel(), call.name().toLowerCase(Locale.ROOT), answer);
    return new Reply(call, answer, question, null);
  }

  /** Spends no control queries on an answer that could free nothing. */
  private StatusAnswer weigh(
      boolean expired,
      StatusSource provider,
      Payment payment,
      boolean inGrace,
      Runnable beforeCall) {
    boolean pending = payment.state().kind() == PaymentState.Kind.PAYABLE;
    Optional<String> doubt;
    if (pending && !expired) {
      doubt = Optional.of("that never frees a PENDING " + payment.kind().word());
    } else if (!pending && inGrace) {
      doubt = Optional.of("that proves nothing until the grace has passed");
    } else {
      doubt = witnesses.doubt(payment, provider, beforeCall);
    }
    if (doubt.isPresent()) {
      return new StatusAnswer.NoProof("the provider does not find it, but " + doubt.get());
    }
    return expired ? new StatusAnswer.Says(PaymentState.CANCELLED) : new StatusAnswer.NotFound();
  }

  /**
   * The service may be relaying "not found" of an unscanned code. A provider that was passed over
   * cannot say whose code that is, but can still say that one may be out there.
   */
  private StatusAnswer unlessStillPayable(
      List<StatusSource> passedOver, Payment payment, Runnable beforeCall) {
    for (StatusSource provider : passedOver) {
      StatusAnswer answer = call(provider, Source.QUERY, payment, beforeCall).answer();
      if (answer instanceof StatusAnswer.NoProof) {
        return answer;
      }
    }
    return new StatusAnswer.NotFound();
  }
}
