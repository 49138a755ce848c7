package dev.switchback.sandbox.shop;

import static dev.switchback.sandbox.shop.Exchange.CHANNEL;
import static dev.switchback.sandbox.shop.Exchange.STATUS;
import static dev.switchback.sandbox.shop.Exchange.USUAL_TIMEOUT;
import static dev.switchback.sandbox.shop.Exchange.conclude;
import static dev.switchback.sandbox.shop.Exchange.deadline;
import static dev.switchback.sandbox.shop.Exchange.fail;
import static dev.switchback.sandbox.shop.Exchange.nameReference;
import static dev.switchback.sandbox.shop.Exchange.order;
import static dev.switchback.sandbox.shop.Exchange.path;
import static dev.switchback.sandbox.shop.Exchange.report;
import static dev.switchback.sandbox.shop.Exchange.reportQuery;
import static dev.switchback.sandbox.shop.Exchange.timeLeft;
import static dev.switchback.sandbox.shop.Exchange.yuan;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.switchback.sandbox.channel.ChannelClient;
import dev.switchback.sandbox.channel.ChannelClient.Kind;
import dev.switchback.sandbox.channel.ChannelClient.Result;
import dev.switchback.sandbox.web.Json;
import io.javalin.config.RoutesConfig;
import io.javalin.http.BadRequestResponse;
import io.javalin.http.Context;
import io.javalin.http.HttpResponseException;
import io.javalin.http.RequestTimeoutResponse;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * A merchant's payment service as it should behave behind Switchback; the worked example of
 * docs/integration.md. It keeps no state: whatever it says of a payment, a channel has just told
 * it.
 */
public final class Shop {
  private final Channels channels;
  private final AtomicInteger turn = new AtomicInteger();

  public Shop(Map<String, String> channelUrls) {
    channels = new Channels(channelUrls);
  }

  public void sendCallbacksTo(String gateway) {
    channels.sendCallbacksTo(gateway);
  }

  public void mount(RoutesConfig routes) {
    routes.post("/payments", this::pay);
    routes.get("/status/{order}", this::status);
    routes.post("/cancel/{order}", this::cancel);
    Refunds refunds = new Refunds(channels);
    routes.post("/refunds", refunds::refund);
    routes.get("/refund-status/{key}", refunds::status);
    routes.exception(BadRequestResponse.class, Shop::release);
    routes.exception(RequestTimeoutResponse.class, Shop::release);
  }

  /** A bare 4xx would leave the attempt UNKNOWN; the header says that no money moved. */
  private static void release(HttpResponseException unsent, Context request) {
    fail(request.header(STATUS, "RELEASED"), unsent.getStatus(), "" + unsent.getMessage());
  }

  private void pay(Context request) {
    JsonNode body = Json.parse(request.body());
    String order = order(body.path("out_trade_no").asText());
    ChannelClient channel = request.header(CHANNEL) == null ? ownChoice() : channels.named(request);
    long deadline = deadline(request);
    ObjectNode charge =
        Json.object()
            .put("out_trade_no", order)
            .put("amount", yuan(body))
            .put("subject", body.path("subject").asText("Sandbox order"))
            .put("payer", body.path("payer").asText("pays"))
            .put("product", body.path("product").asText())
            .put("notify_url", channels.notifyUrl(channel, body))
            .put("not_after", deadline);
    Result result = channel.post("/orders", charge, timeLeft(deadline));
    ObjectNode answer = Json.object().put("out_trade_no", order).put("channel", channel.name());
    if (result.kind() == Kind.DONE) {
      nameReference(request, result);
      if (result.body().has("pay_url")) {
        answer.set("pay_url", result.body().get("pay_url"));
      }
      conclude(request, answer, result.status());
    } else if (result.kind() == Kind.NOT_SENT) {
      fail(request, 421, "nothing was sent to " + channel.name());
    } else if (result.isRefused("PAID")) {
      conclude(request, answer, "SUCCEEDED");
    } else if (result.isRefused("CLOSED")) {
      conclude(request, answer, "FAILED");
    } else if (result.isRefused("INVALID")) {
      throw new BadRequestResponse(result.body().path("message").asText());
    } else {
      fail(request, 502, channel.name() + " did not confirm the result; do not pay again");
    }
  }

  private void status(Context request) {
    reportQuery(
        request, channels.named(request).get(path(request.pathParam("order")), USUAL_TIMEOUT));
  }

  /** Answers with the state that really resulted: the customer may have paid a moment ago. */
  private void cancel(Context request) {
    String path = path(request.pathParam("order")) + "/close";
    report(request, channels.named(request).post(path, Json.object(), USUAL_TIMEOUT));
  }

  /** What the service did before Switchback, and still does while that only observes. */
  private ChannelClient ownChoice() {
    return channels.all().get(Math.floorMod(turn.getAndIncrement(), channels.all().size()));
  }
}
