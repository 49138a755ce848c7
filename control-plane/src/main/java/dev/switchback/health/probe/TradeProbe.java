package dev.switchback.health.probe;

import dev.switchback.config.Values;
import dev.switchback.crypto.Digests;
import dev.switchback.provider.TestOrders;
import java.net.URI;
import java.net.http.HttpRequest;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Creates an order of 0.01 and pays it where the channel offers a way to. The callback, or else a
 * query, must confirm the payment. An order that is not known to be paid is closed.
 */
record TradeProbe(
    ProbesConfig.Trade config,
    Exchange create,
    Exchange query,
    @Nullable Exchange close,
    CallbackInbox inbox,
    URI callbackUrl)
    implements Probe {

  @Override
  public String attempt() throws ProbeFailure {
    String number = TestOrders.newNumberToPay();
    String token = Digests.randomHex(16);
    Map<String, String> order =
        Map.ofEntries(
            Map.entry("order", number),
            Map.entry("amount", "0.01"),
            Map.entry("amount_minor", "1"),
            Map.entry("notify_url", callbackUrl + CallbackInbox.PATH + "/" + number + "/" + token));
    // Before the order exists: a callback can overtake the answer that causes it.
    inbox.expect(number, token, timeout());
    try {
      Optional<URI> payUrl = payUrl(step("create", create, order));
      if (payUrl.isPresent()) {
        pay(payUrl.get());
        return confirm(number, order);
      }
      step("query", query, order);
    } catch (ProbeFailure failure) {
      // Even a create that timed out may have left an order behind.
      closeAfter(failure, order);
      throw failure;
    }
    if (close == null) {
      return "created and queried an order";
    }
    step("close", close, order);
    return "created, queried and closed an order";
  }

  @Override
  public Duration timeout() {
    return create
        .timeout()
        .multipliedBy(2)
        .plus(config.callbackWait())
        .plus(query.timeout())
        .plus(close == null ? Duration.ZERO : close.timeout());
  }

  /** Only on the channel's own host: an answer must not be able to aim the daemon elsewhere. */
  private Optional<URI> payUrl(Answer created) {
    try {
      return created
          .field(config.payUrlField())
          .filter(url -> config.pay())
          .map(Values::httpUrl)
          .filter(url -> url.getHost().equalsIgnoreCase(create.host()));
    } catch (IllegalArgumentException linkForAWalletApp) {
      return Optional.empty();
    }
  }

  private void pay(URI url) throws ProbeFailure {
    Answer answer;
    try {
      answer =
          create.send(
              HttpRequest.newBuilder(url).POST(HttpRequest.BodyPublishers.noBody()).build());
    } catch (ProbeFailure e) {
      throw e.during("pay");
    }
    if (answer.status() >= 400) {
      throw ProbeFailure.down("pay: status " + answer.status());
    }
  }

  private String confirm(String number, Map<String, String> order) throws ProbeFailure {
    Optional<Answer> callback =
        inbox.await(number, config.callbackWait()).map(body -> new Answer(200, body));
    if (callback.isPresent() && callback.get().difference(config.paidWhen()).isEmpty()) {
      return "paid an order; its callback confirmed it";
    }
    Optional<String> unpaid = step("query", query, order).difference(config.paidWhen());
    if (unpaid.isPresent()) {
      throw ProbeFailure.down("the order was paid, but " + unpaid.get());
    }
    return "paid an order; a query confirmed it" + (callback.isEmpty() ? ", no callback came" : "");
  }

  private void closeAfter(ProbeFailure failure, Map<String, String> order) {
    try {
      if (close != null) {
        close.perform(order);
      }
    } catch (ProbeFailure alsoFailed) {
      failure.addSuppressed(alsoFailed);
    }
  }

  private static Answer step(String name, Exchange exchange, Map<String, String> order)
      throws ProbeFailure {
    try {
      return exchange.perform(order);
    } catch (ProbeFailure e) {
      throw e.during(name);
    }
  }
}
