package dev.switchback.system.approval;

import dev.switchback.json.Json;
import dev.switchback.system.harness.Answer;
import dev.switchback.system.harness.Http;
import dev.switchback.system.harness.Reply;
import dev.switchback.system.harness.Stack;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/** A card merchant whose channels approve everything but what the test names. */
final class Cards implements AutoCloseable {
  final Stack stack;
  private final AtomicInteger orders = new AtomicInteger();

  Cards(String yaml) {
    stack =
        Stack.create("{channels: {a: {weight: 1}, b: {weight: 1}}, payments: {order_field: order}}")
            .configure(yaml);
    decline();
  }

  Cards start() {
    stack.start();
    return this;
  }

  /** Each is a channel, or a channel and a scheme: {@code "a visa"}. */
  void decline(String... declined) {
    Set<String> all = Set.of(declined);
    stack
        .backend()
        .answer(
            request -> {
              String scheme = Json.tree(request.text()).path("scheme").asText();
              return all.contains(request.channel())
                      || all.contains(request.channel() + " " + scheme)
                  ? Reply.status(402)
                  : Reply.status(200).header("X-Payment-Status", "SUCCEEDED");
            });
  }

  String newOrder() {
    return "order-" + orders.incrementAndGet();
  }

  static String body(String order, String scheme) {
    return Json.write(Map.of("order", order, "scheme", scheme));
  }

  Answer post(String path, String order, String scheme, String... headers) {
    return Http.post(stack.gateway(path), body(order, scheme), headers);
  }

  /** Returns the channel. */
  String pay(String order, String... headers) {
    return post("/payments", order, "visa", headers).header("X-Payment-Channel");
  }

  /** The channels of so many new orders. */
  List<String> payNew(int count, String scheme) {
    return Stream.generate(() -> post("/payments", newOrder(), scheme).header("X-Payment-Channel"))
        .limit(count)
        .toList();
  }

  @Override
  public void close() {
    stack.close();
  }
}
