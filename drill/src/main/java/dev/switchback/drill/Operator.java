package dev.switchback.drill;

import com.fasterxml.jackson.databind.JsonNode;
import dev.switchback.drill.AsyncHttp.Request;
import dev.switchback.sandbox.Sandbox;
import dev.switchback.sandbox.channel.Channel;
import dev.switchback.sandbox.channel.Order;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentHashMap;

/**
 * On-call for the cashier. An attempt whose number was lost with its answer cannot be asked about,
 * so a person finds the number in the service's records, looks at the provider, and resolves it.
 */
final class Operator {
  /** By that age, no request is still on its way to a channel. */
  private static final String UNKNOWN =
      "/v1/payments?state=UNKNOWN&kind=payment,refund&older_than=10s&limit=200";

  private static final long PAUSE_MS = 500;
  private static final int MOST_AT_ONCE = 20;

  private final Installation system;
  private final Sandbox sandbox;
  private final AsyncHttp http;
  private final SplittableRandom random = new SplittableRandom(0);
  private final Set<String> inHand = ConcurrentHashMap.newKeySet();
  private final Set<String> resolved = ConcurrentHashMap.newKeySet();

  Operator(Installation system, AsyncHttp http) {
    this.system = system;
    this.http = http;
    sandbox = system.sandbox();
  }

  /** Goes on until {@code http} is closed. */
  void work() {
    String daemon = system.anyNode(random).adminUrl();
    http.send(
        daemon,
        system.authorised(new Request(UNKNOWN, Map.of(), null)),
        Customer.TIMEOUT,
        reply -> {
          for (JsonNode attempt : reply.body().path("payments")) {
            if (!attempt.has("channel_reference") && inHand.size() < MOST_AT_ONCE) {
              resolve(daemon, attempt);
            }
          }
          http.after(inHand.isEmpty() ? PAUSE_MS : PAUSE_MS / 10, this::work);
        });
  }

  private void resolve(String daemon, JsonNode attempt) {
    String id = attempt.path("attempt").asText();
    if (!inHand.add(id)) {
      return;
    }
    Object verdict =
        Map.of(
            "status",
            movedMoney(attempt) ? "SUCCEEDED" : "RELEASED",
            "reason",
            "looked up at the provider",
            "rev",
            attempt.path("rev").asInt());
    http.send(
        daemon,
        system.authorised(Request.json("/v1/payments/" + id + "/resolve", verdict)),
        Customer.TIMEOUT,
        reply -> {
          if (reply.status() == 200) {
            resolved.add(id);
          }
          inHand.remove(id);
        });
  }

  /** A code that was made for it was never shown, and so cannot be paid. */
  private boolean movedMoney(JsonNode attempt) {
    Channel channel = sandbox.channel(attempt.path("channel").asText());
    Optional<Order> line =
        sandbox
            .cashier()
            .service()
            .latestNumberOf(attempt.path("order").asText())
            .flatMap(channel.books()::find);
    if (!attempt.has("refund")) {
      return line.filter(order -> order.state() == Order.State.PAID).isPresent();
    }
    return line.stream()
        .flatMap(order -> order.refunds().stream())
        .anyMatch(refund -> sandbox.merchantRefund(refund).equals(attempt.path("refund").asText()));
  }

  int resolved() {
    return resolved.size();
  }
}
