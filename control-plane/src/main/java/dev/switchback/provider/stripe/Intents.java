package dev.switchback.provider.stripe;

import com.fasterxml.jackson.databind.JsonNode;
import dev.switchback.provider.Deadline;
import dev.switchback.provider.Order;
import dev.switchback.provider.OrderState;
import dev.switchback.provider.ProviderException;
import java.util.Optional;
import java.util.Set;

/** Queries and cancels PaymentIntents by id. */
record Intents(StripeApi api, StripeObjects objects) {
  /**
   * The customer has done their part. Cancelling an authorised intent would give back money that
   * the merchant counts on. Neither is UNCLOSABLE: a payment that fails can be cancelled then.
   */
  private static final Set<String> UNDER_WAY = Set.of("processing", "requires_capture");

  Order query(String id, Deadline deadline) throws ProviderException {
    Optional<JsonNode> intent = find(id, deadline);
    return intent.isEmpty() ? new Order(id, OrderState.NOT_FOUND) : read(id, intent.get());
  }

  Order close(String id, Deadline deadline) throws ProviderException {
    Optional<JsonNode> found = find(id, deadline);
    if (found.isEmpty()) {
      return new Order(id, OrderState.NOT_FOUND);
    }
    if (!waitsForCustomer(id, found.get())) {
      return read(id, found.get());
    }
    StripeApi.Answer cancel = api.post(StripeId.INTENT.path(id) + "/cancel", deadline);
    if (cancel.isRefused()) {
      // It was paid meanwhile, or a repeat of this request came first.
      JsonNode now = api.get(StripeId.INTENT.path(id), deadline);
      if (!waitsForCustomer(id, now)) {
        return read(id, now);
      }
    }
    return read(id, cancel.accepted());
  }

  Optional<JsonNode> find(String id, Deadline deadline) throws ProviderException {
    return api.find(StripeId.INTENT.path(id), deadline);
  }

  Order read(String id, JsonNode intent) throws ProviderException {
    return objects
        .intent(intent)
        .filter(order -> order.number().equals(id))
        .orElseThrow(() -> ProviderException.noKnownState("intent"));
  }

  private boolean waitsForCustomer(String id, JsonNode intent) throws ProviderException {
    return read(id, intent).state() == OrderState.PENDING
        && !UNDER_WAY.contains(intent.path("status").asText());
  }
}
