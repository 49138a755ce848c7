package dev.switchback.payment.resolver;

import dev.switchback.payment.AttemptKind;
import dev.switchback.payment.Payment;
import dev.switchback.payment.PaymentState;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Tests a provider's "not found" with control queries about other attempts of the same kind, route
 * and channel, by the same kind of number. A provider that misses those too is being asked by the
 * wrong number, account or product. One that finds them may still be the wrong provider for this
 * payment, so the route's other providers are asked about it too.
 */
final class Witnesses {
  private static final int ASKED = 3;
  private static final List<PaymentState> PAID = PaymentState.that(PaymentState::isPaid);
  private static final List<PaymentState> UNPAID =
      List.of(PaymentState.PENDING, PaymentState.FAILED, PaymentState.CANCELLED);

  /** Lets the payments of an outage share their control queries. */
  private static final Duration TRUST_LASTS = Duration.ofSeconds(10);

  /** The next payment may end a doubt, so that lasts only long enough to keep testing cheap. */
  private static final Duration DOUBT_LASTS_AT_LEAST = Duration.ofMillis(50);

  private static final int DOUBT_PER_TEST_TIME = 10;

  private record Route(AttemptKind kind, String id, String channel, boolean byReference) {}

  private record Verdict(StatusSource provider, Optional<String> doubt, long endNanos) {}

  /** Also the lock under which one inquiry tests a route while the others wait for its verdict. */
  private static final class Memory {
    @Nullable Verdict verdict;
  }

  private final Neighbours neighbours;
  private final OtherProviders others;
  private final CallListener listener;
  private final LongSupplier nanoTime;
  private final Map<Route, Memory> memories = new ConcurrentHashMap<>();

  Witnesses(
      Neighbours neighbours, OtherProviders others, CallListener listener, LongSupplier nanoTime) {
    this.others = others;
    this.neighbours = neighbours;
    this.listener = listener;
    this.nanoTime = nanoTime;
  }

  /** Why this provider's "not found" proves nothing of the payment, unless it does. */
  Optional<String> doubt(Payment payment, StatusSource provider, Runnable beforeCall) {
    return payment.route() == null
        ? doubtOfEveryRoute(payment, provider, beforeCall)
        : doubtOfRoute(payment, provider, beforeCall).or(() -> others.mayHave(payment, beforeCall));
  }

  /** Which other provider of its route says that it has the payment, if any does. */
  Optional<String> elsewhere(Payment payment, Runnable beforeCall) {
    return others.have(payment, beforeCall);
  }

  /**
   * Format 1 recorded no route. By the time that a code has expired, its route has sent others, so
   * it is among those that have used the channel. An UNKNOWN payment's may have sent none yet.
   */
  private Optional<String> doubtOfEveryRoute(
      Payment payment, StatusSource provider, Runnable beforeCall) {
    Set<String> routes = new TreeSet<>(neighbours.routesTo(payment.channel()));
    if (payment.state() != PaymentState.PENDING) {
      routes.addAll(others.routesWith(payment.channel()));
    }
    List<Payment> onEach = routes.stream().map(payment::onRoute).toList();
    if (onEach.isEmpty() || onEach.stream().anyMatch(neighbours::haveReferences)) {
      return Optional.of("an earlier release took this payment, and did not record its route");
    }
    return onEach.stream().flatMap(one -> doubt(one, provider, beforeCall).stream()).findFirst();
  }

  private Optional<String> doubtOfRoute(
      Payment payment, StatusSource provider, Runnable beforeCall) {
    String route = Objects.requireNonNull(payment.route());
    Function<Payment, StatusAnswer> control =
        witness -> {
          beforeCall.run();
          StatusAnswer answer = provider.query(witness);
          listener.answered(payment.channel(), "control", answer);
          return answer;
        };
    Memory memory =
        memories.computeIfAbsent(
            new Route(payment.kind(), route, payment.channel(), payment.channelReference() != null),
            unused -> new Memory());
    synchronized (memory) {
      long begun = nanoTime.getAsLong();
      Verdict verdict = memory.verdict;
      if (verdict == null
          || !verdict.provider().equals(provider)
          || begun - verdict.endNanos() >= 0) {
        Optional<String> doubt = test(payment, provider, control);
        long now = nanoTime.getAsLong();
        long lasts = doubt.isEmpty() ? TRUST_LASTS.toNanos() : doubtLasts(now - begun);
        verdict = new Verdict(provider, doubt, now + lasts);
        memory.verdict = verdict;
      }
      return verdict.doubt();
    }
  }

  private static long doubtLasts(long testNanos) {
    long nanos = Math.max(DOUBT_LASTS_AT_LEAST.toNanos(), DOUBT_PER_TEST_TIME * testNanos);
    return Math.min(nanos, TRUST_LASTS.toNanos());
  }

  private List<Payment> latest(Payment payment, List<PaymentState> states, StatusSource provider) {
    return neighbours.latestOfRoute(payment, states, ASKED).stream()
        .filter(provider::canQuery)
        .toList();
  }

  private Optional<String> test(
      Payment payment, StatusSource provider, Function<Payment, StatusAnswer> control) {
    List<Payment> paid = latest(payment, PAID, provider);
    if (!paid.isEmpty()) {
      return findsAllPaid(paid, control);
    }
    List<Payment> unpaid = latest(payment, UNPAID, provider);
    if (unpaid.isEmpty()) {
      return Optional.of(
          "no other %1$s shows yet that it can find this route's %1$ss"
              .formatted(payment.kind().word()));
    }
    // One is enough: an order that was never opened, or was refused, may truly not be there.
    return unpaid.stream().anyMatch(witness -> control.apply(witness) instanceof StatusAnswer.Says)
        ? Optional.empty()
        : Optional.of(
            "it confirmed none of this route's latest %ss either".formatted(noun(payment))
                + wrongQuestion(payment));
  }

  /** One that it finds unpaid was paid under another number, which is as bad as not finding it. */
  private static Optional<String> findsAllPaid(
      List<Payment> paid, Function<Payment, StatusAnswer> control) {
    for (Payment witness : paid) {
      StatusAnswer answer = control.apply(witness);
      if (answer instanceof StatusAnswer.NoProof none) {
        return Optional.of(
            "it did not confirm the paid %s %s either (%s)"
                .formatted(noun(witness), witness.number(), none.why()));
      }
      if (!answer.says(PaymentState.SUCCEEDED)) {
        return Optional.of(
            "it says %s of the paid %s %s".formatted(answer.word(), noun(witness), witness.number())
                + wrongQuestion(witness));
      }
    }
    return Optional.empty();
  }

  private static String noun(Payment payment) {
    return payment.isRefund() ? "refund" : "order";
  }

  private static String wrongQuestion(Payment payment) {
    return ", so it may know this route's %ss by another number, account or product"
        .formatted(payment.kind().word());
  }
}
