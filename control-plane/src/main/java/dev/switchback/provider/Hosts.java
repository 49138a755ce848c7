package dev.switchback.provider;

import dev.switchback.config.ProviderConfig;
import dev.switchback.http.BoundedHttp;
import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A provider's main and backup hosts. The next host is asked when one fails or has used its share
 * of the time. The slow one may still answer, so every request must be safe to repeat.
 */
public final class Hosts {
  private static final int MAX_ANSWER_BYTES = 1 << 20;

  private record Attempt(int host, @Nullable HttpResponse<byte[]> answer, String failure) {}

  private final List<URI> origins;
  private final BoundedHttp http;
  private final int maxAnswerBytes;
  private volatile int lastGood;

  public Hosts(ProviderConfig config) {
    this(config, MAX_ANSWER_BYTES);
  }

  /** For answers that are longer than an order's, such as the pages of a statement. */
  public Hosts(ProviderConfig config, int maxAnswerBytes) {
    this.maxAnswerBytes = maxAnswerBytes;
    origins = config.hosts();
    http = new BoundedHttp(config.caFile());
  }

  /** The first answer that is not a 5xx. */
  public HttpResponse<byte[]> send(Function<URI, HttpRequest> request, Deadline deadline)
      throws ProviderException {
    BlockingQueue<Attempt> finished = new LinkedBlockingQueue<>();
    int first = lastGood;
    int started = 0;
    int failed = 0;
    while (true) {
      Duration left = deadline.remaining();
      if (started < origins.size()) {
        start((first + started++) % origins.size(), request, left, finished);
      }
      Attempt attempt = await(finished, left.dividedBy(origins.size() - started + 1));
      if (attempt == null) {
        continue;
      }
      if (attempt.answer != null) {
        lastGood = attempt.host;
        return attempt.answer;
      }
      if (++failed == origins.size()) {
        throw new ProviderException(Fault.DOWN, attempt.failure);
      }
    }
  }

  private void start(
      int host,
      Function<URI, HttpRequest> request,
      Duration left,
      BlockingQueue<Attempt> finished) {
    var unused =
        http.send(request.apply(origins.get(host)), left, maxAnswerBytes)
            .handle(
                (answer, failure) -> {
                  if (failure != null) {
                    return new Attempt(host, null, BoundedHttp.describe(failure));
                  }
                  int status = answer.statusCode();
                  return new Attempt(host, status < 500 ? answer : null, "HTTP " + status);
                })
            .thenAccept(finished::add);
  }

  private static @Nullable Attempt await(BlockingQueue<Attempt> finished, Duration patience)
      throws ProviderException {
    try {
      return finished.poll(patience.toNanos(), TimeUnit.NANOSECONDS);
    } catch (InterruptedException e) {
      throw ProviderException.interrupted();
    }
  }
}
