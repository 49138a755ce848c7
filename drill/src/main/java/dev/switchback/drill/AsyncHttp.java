package dev.switchback.drill;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.fasterxml.jackson.databind.JsonNode;
import dev.switchback.json.Json;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The clients' HTTP. A request that fails or times out has the status 0. */
final class AsyncHttp implements AutoCloseable {
  record Reply(int status, JsonNode body) {
    String paymentStatus() {
      return body.path("status").asText();
    }
  }

  private final ScheduledExecutorService threads = Executors.newScheduledThreadPool(2);
  private final HttpClient http =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).executor(Runnable::run).build();
  private final AtomicInteger inFlight = new AtomicInteger();
  private final AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();

  void post(
      String url,
      Map<String, String> headers,
      Object body,
      Duration timeout,
      Consumer<Reply> then) {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(URI.create(url))
            .timeout(timeout)
            .header("Content-Type", "application/json")
            .POST(HttpRequest.BodyPublishers.ofString(Json.write(body)));
    headers.forEach(request::header);
    inFlight.incrementAndGet();
    var unused =
        http.sendAsync(request.build(), HttpResponse.BodyHandlers.ofString())
            .whenComplete((answer, error) -> inFlight.decrementAndGet())
            .handle((answer, error) -> guarded(() -> then.accept(reply(answer))));
  }

  private static Reply reply(@Nullable HttpResponse<String> answer) {
    boolean isJson = answer != null && answer.body().startsWith("{");
    return new Reply(
        answer == null ? 0 : answer.statusCode(),
        Json.tree(isJson ? requireNonNull(answer).body() : "{}"));
  }

  int inFlight() {
    return inFlight.get();
  }

  void after(long delayMs, Runnable step) {
    if (!threads.isShutdown()) {
      var unused = threads.schedule(() -> guarded(step), delayMs, MILLISECONDS);
    }
  }

  private boolean guarded(Runnable step) {
    try {
      step.run();
      return true;
    } catch (RuntimeException e) {
      failure.compareAndSet(null, e);
      return false;
    }
  }

  /** A client that crashed would otherwise look like one that Switchback left waiting. */
  void requireNoCrash() {
    Throwable crash = failure.get();
    if (crash != null) {
      throw new IllegalStateException("a client of the drill crashed", crash);
    }
  }

  @Override
  public void close() {
    threads.shutdownNow();
  }
}
