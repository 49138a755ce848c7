package dev.switchback.payment.resolver;

import static java.util.Objects.requireNonNull;

import dev.switchback.payment.Payment;
import dev.switchback.payment.PaymentState;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * A service that does not follow the chosen channel may have charged on another of the route's. So
 * before a payment that its provider does not find is freed, those channels' providers are asked.
 *
 * @param providers by channel
 * @param routes the channels that each has now, by its id
 */
record OtherProviders(
    Neighbours neighbours,
    Supplier<Map<String, StatusSource>> providers,
    Map<String, List<String>> routes,
    CallListener listener) {
  /** One that does not answer cannot be ruled out: its outage may be why the answer was lost. */
  Optional<String> mayHave(Payment payment, Runnable beforeCall) {
    String route = requireNonNull(payment.route());
    return ask(payment, beforeCall, channel -> !routes.containsKey(route) || has(route, channel));
  }

  /** Only one that says so counts. */
  Optional<String> have(Payment payment, Runnable beforeCall) {
    return ask(payment, beforeCall, channel -> false);
  }

  /** The ids of the routes that have the channel now. */
  List<String> routesWith(String channel) {
    return routes.keySet().stream().filter(route -> has(route, channel)).toList();
  }

  private boolean has(String route, String channel) {
    return routes.getOrDefault(route, List.of()).contains(channel);
  }

  private Optional<String> ask(Payment payment, Runnable beforeCall, Predicate<String> mustAnswer) {
    String route = payment.route();
    if (payment.isRefund() || route == null) {
      return Optional.empty();
    }
    for (Map.Entry<String, StatusSource> other : providers.get().entrySet()) {
      String channel = other.getKey();
      if (channel.equals(payment.channel())
          || !(has(route, channel) || neighbours.routesTo(channel).contains(route))) {
        continue;
      }
      beforeCall.run();
      StatusAnswer answer = other.getValue().query(payment);
      listener.answered(channel, "control", answer);
      if ((answer.says(PaymentState.SUCCEEDED) && !isBookedOn(channel, payment))
          || answer.says(PaymentState.PENDING)
          || (isSilence(answer) && mustAnswer.test(channel))) {
        return Optional.of(
            "the service may have sent it to %s, which is on the same route (%s)"
                .formatted(channel, answer.describe()));
      }
    }
    return Optional.empty();
  }

  /** Such a success is another attempt's, and holds the order by itself. */
  private boolean isBookedOn(String channel, Payment payment) {
    return payment.channelReference() == null && neighbours.havePaid(payment, channel);
  }

  private static boolean isSilence(StatusAnswer answer) {
    return answer instanceof StatusAnswer.NoProof none
        && !none.nextMayKnow()
        && !none.equals(StatusAnswer.NoProof.UNSCANNED);
  }
}
