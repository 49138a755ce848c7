package dev.switchback.provider.alipay;

import com.fasterxml.jackson.databind.JsonNode;
import dev.switchback.config.ProviderConfig;
import dev.switchback.provider.Callback;
import dev.switchback.provider.CallbackRefusal;
import dev.switchback.provider.Deadline;
import dev.switchback.provider.Downloads;
import dev.switchback.provider.Fault;
import dev.switchback.provider.Hosts;
import dev.switchback.provider.KeyLookup;
import dev.switchback.provider.Order;
import dev.switchback.provider.OrderState;
import dev.switchback.provider.Provider;
import dev.switchback.provider.ProviderException;
import dev.switchback.provider.Refund;
import dev.switchback.provider.TestOrders;
import java.net.URI;
import java.net.http.HttpRequest;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Alipay's OpenAPI gateway. */
final class Alipay implements Provider {
  private static final String TEXT = "text/plain";

  /** BILL_NOT_EXIST means "not yet" as well as "never"; only time tells which. */
  private static final int DAYS_UNTIL_NO_BILL_IS_FINAL = 3;

  private final AlipayAccount account;
  private final ProviderConfig config;
  private final Clock clock;
  private final AlipayKeys keys;
  private final AlipayApi api;
  private final AlipayCallbacks callbacks;

  Alipay(AlipayAccount account, ProviderConfig config, Clock clock) {
    this.account = account;
    this.config = config;
    this.clock = clock;
    keys = new AlipayKeys(account, clock);
    api = new AlipayApi(account, new Hosts(config), keys, clock);
    // Any answer names the current certificate, which is then downloaded.
    KeyLookup lookup = new KeyLookup(deadline -> probe(deadline.remaining()));
    callbacks = new AlipayCallbacks(account, keys, lookup, new Seller(account, api), clock);
  }

  @Override
  public void probe(Duration timeout) throws ProviderException {
    query(TestOrders.newNumber(), clock.instant(), timeout);
  }

  @Override
  public void createTestOrder(String order, Duration timeout) throws ProviderException {
    Map<String, String> trade =
        Map.of("out_trade_no", order, "subject", "Switchback probe", "total_amount", "0.01");
    JsonNode created = api.call("alipay.trade.precreate", trade, new Deadline(timeout)).accepted();
    if (!created.hasNonNull("qr_code")) {
      throw new ProviderException(Fault.DOWN, "the test order came without a qr_code");
    }
  }

  @Override
  public Order query(String order, Instant sentBy, Duration timeout) throws ProviderException {
    // Judged before asking: the code could be scanned between the answer and its expiry.
    Duration lifetime = account.unpaidLifetime();
    boolean expired = lifetime != null && clock.instant().isAfter(sentBy.plus(lifetime));
    AlipayApi.Answer answer =
        api.call("alipay.trade.query", Map.of("out_trade_no", order), new Deadline(timeout));
    if (answer.is("TRADE_NOT_EXIST")) {
      return new Order(order, expired ? OrderState.EXPIRED : OrderState.UNSCANNED);
    }
    JsonNode trade = answer.accepted();
    return Trades.read(name -> trade.path(name).asText(""))
        .filter(found -> found.number().equals(order))
        .orElseThrow(() -> ProviderException.noKnownState("order"));
  }

  /** Never alipay.trade.cancel, which refunds an order that was paid meanwhile. */
  @Override
  public Order close(String order, Instant sentBy, Duration timeout) throws ProviderException {
    Deadline deadline = new Deadline(timeout);
    AlipayApi.Answer closing =
        api.call("alipay.trade.close", Map.of("out_trade_no", order), deadline);
    Order result = query(order, sentBy, deadline.remaining());
    if (result.state() == OrderState.PENDING) {
      closing.accepted();
    }
    return result;
  }

  @Override
  public Optional<Order> verify(Callback callback) throws CallbackRefusal {
    return callbacks.verify(callback);
  }

  @Override
  public boolean knowsRefunds() {
    return true;
  }

  @Override
  public Refund queryRefund(String refund, String order, Duration timeout)
      throws ProviderException {
    Map<String, String> asked = Map.of("out_trade_no", order, "out_request_no", refund);
    JsonNode answer =
        api.call("alipay.trade.fastpay.refund.query", asked, new Deadline(timeout)).accepted();
    return Trades.readRefund(name -> answer.path(name).asText(""), refund, order)
        .orElseThrow(
            () ->
                new ProviderException(
                    Fault.DOWN, "the answer is about another refund, or gives no amount"));
  }

  @Override
  public Optional<Refund> verifyRefund(Callback callback) throws CallbackRefusal {
    return callbacks.verifyRefund(callback);
  }

  @Override
  public Callback.Answer acknowledgement() {
    return new Callback.Answer(200, TEXT, "success");
  }

  @Override
  public Callback.Answer refusal(int status, String reason) {
    return new Callback.Answer(status, TEXT, "fail: " + reason);
  }

  @Override
  public Download fetchStatement(LocalDate day, Path file, long maxBytes, Duration timeout)
      throws ProviderException {
    Deadline deadline = new Deadline(timeout);
    AlipayApi.Answer answer =
        api.call(
            "alipay.data.dataservice.bill.downloadurl.query",
            Map.of("bill_type", "trade", "bill_date", day.toString()),
            deadline);
    if (answer.is("NO_BILL_DATA")) {
      return Download.NO_TRADES;
    }
    if (answer.is("BILL_NOT_EXIST")) {
      LocalDate today = LocalDate.ofInstant(clock.instant(), AlipayApi.ZONE);
      return today.isBefore(day.plusDays(DAYS_UNTIL_NO_BILL_IS_FINAL))
          ? Download.NOT_READY
          : Download.NO_TRADES;
    }
    URI link = Downloads.link(answer.accepted().path("bill_download_url").asText(""));
    Downloads.save(config, HttpRequest.newBuilder(link).build(), file, maxBytes, deadline);
    return Download.SAVED;
  }

  @Override
  public List<Expiry> expiries() {
    return keys.expiries();
  }
}
