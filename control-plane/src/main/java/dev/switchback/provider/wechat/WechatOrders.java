package dev.switchback.provider.wechat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.switchback.provider.Deadline;
import dev.switchback.provider.Order;
import dev.switchback.provider.OrderState;
import dev.switchback.provider.ProviderException;
import java.util.Optional;
import java.util.Set;

/** Queries and closes orders. Nothing in a number says whether its order is single or combined. */
record WechatOrders(WechatApi api, Merchant merchant) {
  private static final Set<String> NO_SUCH_ORDER = Set.of("ORDER_NOT_EXIST", "ORDERNOTEXIST");
  private static final String COMBINED_PATH = "/v3/combine-transactions";

  /** An order as it stands, and the request that closes it. */
  private record Found(Order order, JsonNode document, String path, String closingBody) {}

  /** Asks by the plain path alone. */
  void probe(String number, Deadline deadline) throws ProviderException {
    single(number, deadline);
  }

  Order query(String number, Deadline deadline) throws ProviderException {
    return find(number, deadline)
        .map(Found::order)
        .orElseGet(() -> new Order(number, OrderState.NOT_FOUND));
  }

  Order close(String number, Deadline deadline) throws ProviderException {
    Found found = find(number, deadline).orElse(null);
    if (found == null) {
      return new Order(number, OrderState.NOT_FOUND);
    }
    OrderState state = found.order.state();
    if (state == OrderState.SUCCEEDED || state == OrderState.CANCELLED) {
      return found.order;
    }
    // Only a reversal ends a barcode order, and that refunds one which has just been paid.
    if (Transactions.isBarcode(found.document)) {
      return state == OrderState.PENDING
          ? found.order.withState(OrderState.UNCLOSABLE)
          : found.order;
    }
    WechatApi.Answer closing = api.call("POST", found.path + "/close", found.closingBody, deadline);
    Found after =
        (Combined.isOne(found.document) ? whole(number, deadline) : single(number, deadline))
            .orElseThrow(WechatOrders::noKnownState);
    if (after.order.state() == OrderState.PENDING) {
      if (closing.refused() && Transactions.seemsBarcode(after.document)) {
        return after.order.withState(OrderState.UNCLOSABLE);
      }
      closing.accepted();
    }
    return after.order;
  }

  /** Nothing if there is no such combined order, or the merchant may not have any. */
  Optional<Combined> combined(String number, Deadline deadline) throws ProviderException {
    Optional<Combined> found =
        api.lookUp(pathOf(COMBINED_PATH, number), deadline)
            .map(document -> new Combined(document, merchant));
    if (found.isPresent() && !(found.get().number().equals(number) && found.get().isOurs())) {
      throw noKnownState();
    }
    return found;
  }

  private Optional<Found> find(String number, Deadline deadline) throws ProviderException {
    Optional<Found> single = single(number, deadline);
    return single.isPresent() ? single : whole(number, deadline);
  }

  private Optional<Found> single(String number, Deadline deadline) throws ProviderException {
    String path = pathOf(merchant.transactionsPath(), number);
    WechatApi.Answer answer = api.call("GET", merchant.queryTarget(path), "", deadline);
    if (NO_SUCH_ORDER.contains(answer.code())) {
      return Optional.empty();
    }
    JsonNode transaction = answer.accepted();
    Order order =
        Transactions.read(transaction)
            .filter(read -> read.number().equals(number) && merchant.ownsOrder(transaction))
            .orElseThrow(WechatOrders::noKnownState);
    return Optional.of(new Found(order, transaction, path, merchant.body().toString()));
  }

  private Optional<Found> whole(String number, Deadline deadline) throws ProviderException {
    Combined whole = combined(number, deadline).orElse(null);
    if (whole == null) {
      return Optional.empty();
    }
    Order order = whole.read().orElseThrow(WechatOrders::noKnownState);
    return Optional.of(
        new Found(order, whole.document(), pathOf(COMBINED_PATH, number), whole.closingBody()));
  }

  private static String pathOf(String product, String number) throws ProviderException {
    return product + "/out-trade-no/" + WechatApi.segment(number, "an order number");
  }

  private static ProviderException noKnownState() {
    return ProviderException.noKnownState("order");
  }
}
