package dev.switchback.provider.stripe;

import com.fasterxml.jackson.databind.JsonNode;
import dev.switchback.provider.Deadline;
import dev.switchback.provider.Fault;
import dev.switchback.provider.ProviderException;
import dev.switchback.provider.Refund;
import dev.switchback.provider.RefundState;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** Finds a refund by Stripe's id, or among its payment's refunds by the merchant's number. */
record StripeRefunds(StripeApi api, StripeObjects objects, OrderSearch search) {
  private static final int PAGE_SIZE = 100;
  private static final int MAX_PAGES = 10;

  /** Of several tries under one number, one that moved money, or may, outweighs a failed one. */
  private static final List<RefundState> PRECEDENCE =
      List.of(RefundState.SUCCEEDED, RefundState.PENDING, RefundState.FAILED);

  Refund query(String refund, String order, Deadline deadline) throws ProviderException {
    return StripeId.REFUND.matches(refund)
        ? byId(refund, order, deadline)
        : byNumber(refund, order, deadline);
  }

  private Refund byId(String id, String order, Deadline deadline) throws ProviderException {
    Optional<JsonNode> found = api.find(StripeId.REFUND.path(id), deadline);
    if (found.isEmpty()) {
      return Refund.bare(id, RefundState.NOT_FOUND);
    }
    Refund refund = read(found.get(), order);
    if (!refund.number().equals(id)) {
      throw new ProviderException(Fault.DOWN, "the answer is about another refund");
    }
    String intent = StripeObjects.intentOf(found.get());
    if (intent == null || !intentsOf(order, deadline).contains(intent)) {
      throw new ProviderException(Fault.REJECTED, "the refund's id belongs to another order");
    }
    return refund;
  }

  private Refund byNumber(String number, String order, Deadline deadline) throws ProviderException {
    List<Refund> tries = new ArrayList<>();
    boolean anyUnnamed = false;
    for (String intent : intentsOf(order, deadline)) {
      for (JsonNode refund : list(intent, deadline)) {
        String named = objects.numberOf(refund);
        anyUnnamed |= named == null;
        if (number.equals(named)) {
          tries.add(read(refund, order));
        }
      }
    }
    Refund best =
        tries.stream()
            .min(Comparator.comparing(refund -> PRECEDENCE.indexOf(refund.state())))
            .orElse(Refund.bare(number, RefundState.NOT_FOUND));
    // Either lets the amount be refunded again, and a refund that has no number may be this one.
    boolean frees = best.state() == RefundState.FAILED || best.state() == RefundState.NOT_FOUND;
    return frees && anyUnnamed ? Refund.bare(number, RefundState.UNCONFIRMED) : best;
  }

  /** Unlike a search, a list does not lag. */
  private List<JsonNode> list(String intent, Deadline deadline) throws ProviderException {
    String first =
        "%s?payment_intent=%s&limit=%s"
            .formatted(StripeId.REFUND.collection(), StripeApi.encode(intent), PAGE_SIZE);
    List<JsonNode> refunds = new ArrayList<>();
    String after = "";
    for (int pages = 0; pages < MAX_PAGES; pages++) {
      JsonNode page = api.get(first + after, deadline);
      for (JsonNode refund : StripeApi.data(page)) {
        String of = StripeObjects.intentOf(refund);
        if (of == null || of.equals(intent)) {
          refunds.add(refund);
        }
        after = "&starting_after=" + StripeApi.encode(refund.path("id").asText());
      }
      if (!page.path("has_more").asBoolean()) {
        return refunds;
      }
    }
    throw new ProviderException(
        Fault.UNANSWERABLE,
        "the payment has over %s refunds; report this one's re_ id as its channel_reference"
            .formatted(MAX_PAGES * PAGE_SIZE));
  }

  private List<String> intentsOf(String order, Deadline deadline) throws ProviderException {
    List<String> intents;
    if (StripeId.INTENT.matches(order)) {
      intents = List.of(order);
    } else if (StripeId.SESSION.matches(order)) {
      String intent = StripeObjects.intentOf(api.get(StripeId.SESSION.path(order), deadline));
      intents = intent == null ? List.of() : List.of(intent);
    } else {
      intents = search.paidIntents(order, deadline);
    }
    if (intents.isEmpty()) {
      throw new ProviderException(
          Fault.UNANSWERABLE,
          "no PaymentIntent is known to have paid the order, so no refund can be tied to it");
    }
    return intents;
  }

  private Refund read(JsonNode object, String order) throws ProviderException {
    return objects
        .refund(object)
        .orElseThrow(() -> ProviderException.noKnownState("refund"))
        .ofOrder(order);
  }
}
