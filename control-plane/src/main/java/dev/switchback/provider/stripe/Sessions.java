package dev.switchback.provider.stripe;

import com.fasterxml.jackson.databind.JsonNode;
import dev.switchback.provider.Deadline;
import dev.switchback.provider.Fault;
import dev.switchback.provider.Order;
import dev.switchback.provider.OrderState;
import dev.switchback.provider.ProviderException;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/** Queries and expires Checkout Sessions by id. */
record Sessions(StripeApi api, StripeObjects objects, Intents intents) {
  Order query(String id, Deadline deadline) throws ProviderException {
    Optional<JsonNode> session = api.find(StripeId.SESSION.path(id), deadline);
    return session.isEmpty()
        ? new Order(id, OrderState.NOT_FOUND)
        : read(id, session.get(), deadline);
  }

  Order close(String id, Deadline deadline) throws ProviderException {
    String path = StripeId.SESSION.path(id);
    StripeApi.Answer expiry = api.post(path + "/expire", deadline);
    if (expiry.isRefused()) {
      // Only an open one expires: it is complete, or a repeat of this request came first.
      Optional<JsonNode> session = api.find(path, deadline);
      if (session.isEmpty()) {
        return new Order(id, OrderState.NOT_FOUND);
      }
      Order order = read(id, session.get(), deadline);
      if (order.state() != OrderState.PENDING || StripeObjects.isComplete(session.get())) {
        return order;
      }
    }
    return read(id, expiry.accepted(), deadline);
  }

  /** The session that made this intent, which is most often the order's latest. */
  Optional<Order> ofIntent(String intent, List<String> likely, Deadline deadline)
      throws ProviderException {
    Optional<String> latest = likely.stream().filter(StripeId.SESSION::matches).findFirst();
    Optional<JsonNode> session = Optional.empty();
    if (latest.isPresent()) {
      session = api.find(StripeId.SESSION.path(latest.get()), deadline).filter(made(intent));
    }
    if (session.isEmpty()) {
      session = listed(intent, deadline);
    }
    return session.isEmpty() ? Optional.empty() : Optional.of(known(session.get()));
  }

  /** A merchant without Checkout need not let us look. */
  private Optional<JsonNode> listed(String intent, Deadline deadline) throws ProviderException {
    StripeApi.Answer answer =
        api.ask(StripeId.SESSION.collection() + "?payment_intent=" + intent, deadline);
    return answer.status() == 403 || answer.status() == 404
        ? Optional.empty()
        : StripeApi.data(answer.accepted()).valueStream().filter(made(intent)).findFirst();
  }

  private static Predicate<JsonNode> made(String intent) {
    return session -> intent.equals(StripeObjects.intentOf(session));
  }

  private Order known(JsonNode session) throws ProviderException {
    return objects.session(session).orElseThrow(() -> ProviderException.noKnownState("session"));
  }

  private Order read(String id, JsonNode session, Deadline deadline) throws ProviderException {
    Order order = known(session);
    if (!order.number().equals(id)) {
      throw new ProviderException(Fault.DOWN, "the answer is about another session");
    }
    if (StripeObjects.endedWithNothingToPay(session)) {
      throw new ProviderException(
          Fault.UNANSWERABLE,
          "the session is complete with nothing to pay, so it is neither paid nor cancelled;"
              + " report or resolve the payment");
    }
    String intentId = StripeObjects.intentOf(session);
    if (order.state() != OrderState.PENDING || intentId == null) {
      return order;
    }
    Optional<JsonNode> intent = intents.find(intentId, deadline);
    return intent.isEmpty()
        ? order
        : StripeObjects.sessionByIntent(
            order, session, intents.read(intentId, intent.get()), intent.get());
  }
}
