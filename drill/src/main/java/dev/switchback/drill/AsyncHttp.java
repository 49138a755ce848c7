package dev.switchback.drill;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.fasterxml.jackson.databind.JsonNode;
import dev.switchback.json.Json;
import dev.switchback.sandbox.cashier.Encoding.Body;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The clients' HTTP. A request that fails or times out has the status 0. */
final class AsyncHttp implements AutoCloseable {
  /** A POST, or without a body a GET. */
  record Request(String path, Map<String, String> headers, @Nullable Body body) {
    static Request json(String path, Object body) {
      return new Request(path, Map.of(), new Body("application/json", Json.write(body), UTF_8));
    }

    Request with(String header, String value) {
      Map<String, String> all = new HashMap<>(headers);
      all.put(header, value);
      return new Request(path, all, body);
    }
  }

  record Reply(int status, JsonNode body) {}

  private static final Duration LONGEST_WORK = Duration.ofMillis(150);

  private final ScheduledExecutorService threads = Executors.newScheduledThreadPool(2);
  private final HttpClient http =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).executor(Runnable::run).build();
  private final Map<Object, Long> sentNanos = new ConcurrentHashMap<>();
  private final AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();

  void send(String server, Request call, Duration timeout, Consumer<Reply> then) {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(URI.create(server + call.path)).timeout(timeout);
    call.headers.forEach(request::header);
    if (call.body != null) {
      request
          .header("Content-Type", call.body.type())
          .POST(HttpRequest.BodyPublishers.ofByteArray(call.body.bytes()));
    }
    Object ticket = new Object();
    sentNanos.put(ticket, System.nanoTime());
    var unused =
        http.sendAsync(request.build(), HttpResponse.BodyHandlers.ofString())
            .whenComplete((answer, error) -> sentNanos.remove(ticket))
            .handle((answer, error) -> guarded(() -> then.accept(reply(answer))));
  }

  private static Reply reply(@Nullable HttpResponse<String> answer) {
    boolean isJson = answer != null && answer.body().startsWith("{");
    return new Reply(
        answer == null ? 0 : answer.statusCode(),
        Json.tree(isJson ? requireNonNull(answer).body() : "{}"));
  }

  /** The requests under way, less those that a fault seems to hold. */
  long atWork() {
    long sinceNanos = System.nanoTime() - LONGEST_WORK.toNanos();
    return sentNanos.values().stream().filter(sent -> sent - sinceNanos > 0).count();
  }

  void after(long delayMs, Runnable step) {
    if (!threads.isShutdown()) {
      var unused = threads.schedule(() -> guarded(step), delayMs, MILLISECONDS);
    }
  }

  /** The delay begins once {@code start} is done. */
  void after(CompletableFuture<?> start, long delayMs, Runnable step) {
    var unused = start.thenRun(() -> after(delayMs, step));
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
