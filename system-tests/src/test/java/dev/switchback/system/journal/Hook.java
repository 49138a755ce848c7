package dev.switchback.system.journal;

import static dev.switchback.system.harness.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.switchback.json.Json;
import dev.switchback.system.harness.Backend;
import dev.switchback.system.harness.Received;
import dev.switchback.system.harness.Reply;
import java.util.List;
import java.util.function.Function;

/** A merchant's webhook receiver. */
final class Hook implements AutoCloseable {
  static final String SECRET = "whsec_c3dpdGNoYmFjay10ZXN0LXNpZ25pbmctc2VjcmV0";

  private final Backend server = Backend.start();

  String yaml(String name) {
    return "outbox: {webhooks: {%s: {url: '%s/events', secret: %s, timeout: 60s}}}"
        .formatted(name, server.url(), SECRET);
  }

  void answer(Function<JsonNode, Reply> replies) {
    server.answer(request -> replies.apply(Json.tree(request.text())));
  }

  void clear() {
    server.clear();
  }

  void takeAll() {
    answer(event -> Reply.status(200));
  }

  /** Every try to deliver an event about the key, in the order of arrival. */
  List<Received> tries(String key) {
    return server.received().stream()
        .filter(request -> Json.tree(request.text()).at("/data/key").asText().equals(key))
        .toList();
  }

  List<String> types(String key) {
    return tries(key).stream().map(sent -> Json.tree(sent.text()).path("type").asText()).toList();
  }

  List<Received> awaitTries(String key, int count) {
    eventually(() -> assertThat(tries(key)).as(key).hasSizeGreaterThanOrEqualTo(count));
    return tries(key);
  }

  @Override
  public void close() {
    server.close();
  }
}
