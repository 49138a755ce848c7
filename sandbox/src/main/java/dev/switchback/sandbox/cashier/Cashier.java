package dev.switchback.sandbox.cashier;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.switchback.sandbox.cashier.Attempts.Attempt;
import dev.switchback.sandbox.cashier.Attempts.State;
import dev.switchback.sandbox.channel.ChannelClient;
import dev.switchback.sandbox.channel.ChannelClient.Kind;
import dev.switchback.sandbox.channel.ChannelClient.Result;
import dev.switchback.sandbox.channel.Refused;
import dev.switchback.sandbox.channel.Yuan;
import dev.switchback.sandbox.keys.Hashes;
import dev.switchback.sandbox.web.Form;
import dev.switchback.sandbox.web.Json;
import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * A payment service that knows nothing of Switchback; the first example of docs/integration.md.
 * Every answer is HTTP 200 with {@code {code, msg, data}}. Each request reaches the provider under
 * a new number, so by itself it charges or refunds a retry again.
 */
public final class Cashier {
  public static final int OK = 0;
  public static final int SYSTEM_ERROR = 500;
  public static final int BAD_REQUEST = 1001;
  public static final int DECLINED = 2001;
  public static final int UNREACHABLE = 3001;

  private static final String SECRET = "sandbox";
  private static final String CARD = "CARD";
  private static final String NOTIFY_PATH = "/api/pay/notify/";
  private static final Duration PROVIDER_TIMEOUT = Duration.ofSeconds(3);

  private final String ownUrl;
  private final Map<String, ChannelClient> walletsByWay;
  private final Attempts attempts = new Attempts();
  private final RefundNumbers refunds = new RefundNumbers();
  private final AtomicInteger turn = new AtomicInteger();
  private volatile String walletNotifyBase = "";

  Cashier(String ownUrl, Map<String, ChannelClient> walletsByWay) {
    this.ownUrl = ownUrl;
    this.walletsByWay = walletsByWay;
  }

  /** What a client puts in {@code sign}. */
  public static String signature(SortedMap<String, String> fields) {
    return Hashes.md5(Form.signedText(fields, Set.of("sign")) + "&key=" + SECRET);
  }

  /**
   * The wallets call this URL and their channel's name. When it is empty, they call the cashier.
   */
  public void sendCallbacksTo(String base) {
    walletNotifyBase = base;
  }

  /** The merchant's order for a number that a provider was given. */
  public Optional<String> orderOf(String payOrderId) {
    return attempts.find(payOrderId).map(Attempt::order);
  }

  /** The number that a provider was last given for one of the merchant's orders. */
  public Optional<String> latestNumberOf(String order) {
    return attempts.latestOf(order).map(Attempt::id);
  }

  /** The merchant's refund number for one that a provider was given. */
  public Optional<String> refundOf(String refundOrderId) {
    return refunds.merchantNumber(refundOrderId);
  }

  /** One instance, which gives cards to these channels in turn. */
  void mount(RoutesConfig routes, List<ChannelClient> cards) {
    routes.post("/api/pay/unifiedOrder", request -> pay(request, cards));
    routes.post("/api/pay/query", this::query);
    routes.post("/api/refund/refundOrder", this::refund);
    routes.post(NOTIFY_PATH + "{id}", this::takeCallback);
    routes.exception(Refused.class, Cashier::refuse);
    routes.exception(IllegalArgumentException.class, Cashier::refuse);
  }

  private void pay(Context request, List<ChannelClient> cards) {
    Map<String, String> fields = verified(request);
    String order = order(fields);
    long fen = fen(fields, "amount");
    String way = fields.getOrDefault("wayCode", "");
    ObjectNode charge = Json.object().put("amount", Yuan.of(fen));
    ChannelClient channel = walletsByWay.get(way);
    if (channel == null) {
      Refused.unless(way.equals(CARD), "wayCode must be WX_NATIVE, ALI_QR or CARD");
      String card = field(fields, "cardToken", "\\w{1,64}", "1 to 64 letters, digits or _");
      charge.put("payer", card.equals("declined") ? "declined" : "pays");
      channel = cards.get(Math.floorMod(turn.getAndIncrement(), cards.size()));
    }
    Attempt attempt = attempts.begin(order, channel);
    charge.put("out_trade_no", attempt.id()).put("notify_url", notifyUrl(attempt));
    conclude(request, attempt, channel.post("/orders", charge, PROVIDER_TIMEOUT));
  }

  private void conclude(Context request, Attempt attempt, Result result) {
    switch (result.kind()) {
      case DONE -> {
        Attempt known = attempts.move(attempt, state(result));
        ObjectNode data = describe(known);
        if (result.body().has("pay_url")) {
          data.set("payData", result.body().get("pay_url"));
        }
        accept(request, known.state(), "the card was declined", data);
      }
      case NOT_SENT -> {
        attempts.move(attempt, State.CLOSED);
        answer(request, UNREACHABLE, "the channel is unavailable", null);
      }
      // The customer may have been charged, and the attempt's number is not given out.
      case REFUSED, UNKNOWN -> answer(request, SYSTEM_ERROR, "system error", null);
    }
  }

  private void query(Context request) {
    Attempt latest =
        attempts
            .latestOf(order(verified(request)))
            .orElseThrow(() -> new Refused(Refused.Reason.NOT_FOUND, "no such order"));
    answer(request, OK, "SUCCESS", describe(refreshed(latest)));
  }

  private void refund(Context request) {
    Map<String, String> fields = verified(request);
    String number = merchantNumber(fields, "mchRefundNo");
    long fen = fen(fields, "refundAmount");
    Attempt paid =
        attempts
            .latestOf(order(fields))
            .map(this::refreshed)
            .filter(attempt -> attempt.state() == State.PAID)
            .orElseThrow(() -> new Refused(Refused.Reason.NOT_PAID, "the order is not paid"));
    String id = refunds.issue(number);
    ObjectNode refund =
        Json.object()
            .put("out_refund_no", id)
            .put("amount", Yuan.of(fen))
            .put("notify_url", notifyUrl(paid));
    Result result =
        paid.channel().post("/orders/" + paid.id() + "/refunds", refund, PROVIDER_TIMEOUT);
    State state = result.kind() == Kind.REFUSED ? State.DECLINED : state(result);
    ObjectNode data =
        Json.object()
            .put("refundOrderId", id)
            .put("mchRefundNo", number)
            .put("refundAmount", fen)
            .put("state", state.number);
    switch (result.kind()) {
      case DONE, REFUSED -> accept(request, state, "the refund was refused", data);
      case NOT_SENT -> answer(request, UNREACHABLE, "the channel is unavailable", null);
      case UNKNOWN -> answer(request, SYSTEM_ERROR, "system error", null);
    }
  }

  private static void accept(Context request, State state, String ifDeclined, ObjectNode data) {
    if (state == State.DECLINED) {
      answer(request, DECLINED, ifDeclined, data);
    } else {
      answer(request, OK, "SUCCESS", data);
    }
  }

  /** It asks the channel rather than believe the body, and so needs no provider's keys. */
  private void takeCallback(Context request) {
    boolean isPaid =
        attempts
            .find(request.pathParam("id"))
            .map(this::refreshed)
            .filter(attempt -> attempt.state() == State.PAID)
            .isPresent();
    request.status(isPaid ? 200 : 503).result(isPaid ? "success" : "fail");
  }

  private Attempt refreshed(Attempt attempt) {
    if (!attempt.state().isOpen()) {
      return attempt;
    }
    Result result = attempt.channel().get("/orders/" + attempt.id(), PROVIDER_TIMEOUT);
    return result.kind() == Kind.DONE ? attempts.move(attempt, state(result)) : attempt;
  }

  private String notifyUrl(Attempt attempt) {
    String base = walletNotifyBase;
    return base.isEmpty() || !walletsByWay.containsValue(attempt.channel())
        ? ownUrl + NOTIFY_PATH + attempt.id()
        : base + attempt.channel().name();
  }

  private static State state(Result result) {
    return switch (result.status()) {
      case "SUCCEEDED" -> State.PAID;
      case "FAILED" -> State.DECLINED;
      case "CANCELLED" -> State.CLOSED;
      default -> State.PAYING;
    };
  }

  private static ObjectNode describe(Attempt attempt) {
    return Json.object()
        .put("payOrderId", attempt.id())
        .put("mchOrderNo", attempt.order())
        .put("ifCode", attempt.channel().name())
        .put("orderState", attempt.state().number);
  }

  private static Map<String, String> verified(Context request) {
    SortedMap<String, String> fields = Fields.of(request);
    field(fields, "reqTime", "\\d{13}", "Unix milliseconds");
    Refused.unless(signature(fields).equalsIgnoreCase(fields.get("sign")), "sign is wrong");
    return fields;
  }

  private static String order(Map<String, String> fields) {
    return merchantNumber(fields, "mchOrderNo");
  }

  private static String merchantNumber(Map<String, String> fields, String name) {
    return field(fields, name, "[\\w-]{1,30}", "1 to 30 letters, digits, _ or -");
  }

  private static long fen(Map<String, String> fields, String name) {
    return Long.parseLong(field(fields, name, "[1-9]\\d{0,9}", "a positive number of fen"));
  }

  private static String field(Map<String, String> fields, String name, String form, String words) {
    String value = fields.getOrDefault(name, "");
    Refused.unless(value.matches(form), name + " must be " + words);
    return value;
  }

  private static void refuse(Exception mistake, Context request) {
    answer(request, BAD_REQUEST, "" + mistake.getMessage(), null);
  }

  private static void answer(Context request, int code, String msg, @Nullable ObjectNode data) {
    ObjectNode answer = Json.object().put("code", code).put("msg", msg);
    answer.set("data", data);
    request.status(200).contentType("application/json; charset=utf-8").result(answer + "\n");
  }
}
