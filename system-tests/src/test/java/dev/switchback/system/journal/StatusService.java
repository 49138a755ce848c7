package dev.switchback.system.journal;

import static dev.switchback.system.harness.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.switchback.system.harness.Backend;
import dev.switchback.system.harness.Received;
import dev.switchback.system.harness.Reply;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/** The merchant's {@code status_url} and {@code cancel_url}. Of other keys it knows nothing. */
final class StatusService {
  static final String URLS =
      "payments: {status_url: '$BACKEND/status/{key}', cancel_url: '$BACKEND/cancel/{key}'}";

  private final Map<String, Supplier<Reply>> replies = new ConcurrentHashMap<>();
  private final Backend backend;

  StatusService(Backend backend) {
    this.backend = backend;
    backend.answer(
        request -> replies.getOrDefault(request.target(), () -> Reply.status(404)).get());
  }

  void onQuery(String key, Reply reply) {
    onQuery(key, () -> reply);
  }

  void onQuery(String key, Supplier<Reply> reply) {
    replies.put("/status/" + key, reply);
  }

  void onClose(String key, Supplier<Reply> reply) {
    replies.put("/cancel/" + key, reply);
  }

  List<Received> queries(String key) {
    return calls("/status/" + key);
  }

  List<Received> closes(String key) {
    return calls("/cancel/" + key);
  }

  void awaitQueries(String key, int count) {
    eventually(() -> assertThat(queries(key)).as(key).hasSizeGreaterThanOrEqualTo(count));
  }

  private List<Received> calls(String target) {
    return backend.received().stream().filter(call -> call.target().equals(target)).toList();
  }
}
