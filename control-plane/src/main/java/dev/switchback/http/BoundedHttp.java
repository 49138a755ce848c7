package dev.switchback.http;

import dev.switchback.files.FileProblems;
import java.io.EOFException;
import java.io.IOException;
import java.net.ConnectException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.ByteBuffer;
import java.nio.channels.UnresolvedAddressException;
import java.nio.file.FileSystemException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Flow;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.regex.Pattern;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/**
 * The JDK's HTTP client with the two limits that it lacks: its own timeout ends at the headers, and
 * it reads a body of any size.
 */
public final class BoundedHttp {
  private static final Pattern PLAIN_WORDS = Pattern.compile("[\\p{L}\\d ]+");

  private final HttpClient client;

  public BoundedHttp(@Nullable Path caFile) {
    client = client(caFile);
  }

  /** Without the limits, for a caller that streams and keeps its own. */
  public static HttpClient client(@Nullable Path caFile) {
    HttpClient.Builder builder = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1);
    return (caFile == null ? builder : builder.sslContext(Tls.trusting(caFile))).build();
  }

  public CompletableFuture<HttpResponse<byte[]>> send(
      HttpRequest request, Duration wholeExchange, int maxBodyBytes) {
    CompletableFuture<HttpResponse<byte[]>> exchange =
        client.sendAsync(request, head -> new CappedBody(maxBodyBytes));
    return exchange
        .copy()
        .orTimeout(wholeExchange.toMillis(), TimeUnit.MILLISECONDS)
        .whenComplete((answer, failure) -> exchange.cancel(true));
  }

  /**
   * Why an exchange failed, in a few words. A URL may hold a secret, a server may echo it, and the
   * JDK quotes what it cannot parse. So a message is shown only if it quotes nothing, or is about
   * TLS, which lies beneath the URL.
   */
  public static String describe(Throwable failure) {
    Throwable cause = failure.getCause();
    if (failure instanceof TimeoutException) {
      return "timed out";
    }
    if (failure instanceof ConnectException) {
      while (cause != null && !(cause instanceof UnresolvedAddressException)) {
        cause = cause.getCause();
      }
      return cause != null ? "unknown host" : "cannot connect";
    }
    if (failure instanceof EOFException) {
      return "the answer broke off";
    }
    if (failure instanceof FileSystemException problem) {
      return "the file " + FileProblems.describe(problem);
    }
    String message =
        Objects.requireNonNullElse(failure.getMessage(), failure.getClass().getSimpleName());
    if (failure instanceof SSLException) {
      return "TLS failed: " + message;
    }
    if (cause != null) {
      return describe(cause);
    }
    return PLAIN_WORDS.matcher(message).matches() ? message : "the answer is not HTTP";
  }

  private static final class CappedBody implements HttpResponse.BodySubscriber<byte[]> {
    private final HttpResponse.BodySubscriber<byte[]> body =
        HttpResponse.BodySubscribers.ofByteArray();
    private final int maxBytes;
    private long bytes;
    private Flow.@Nullable Subscription subscription;

    CappedBody(int maxBytes) {
      this.maxBytes = maxBytes;
    }

    @Override
    public void onSubscribe(Flow.Subscription subscription) {
      this.subscription = subscription;
      body.onSubscribe(subscription);
    }

    @Override
    public void onNext(List<ByteBuffer> buffers) {
      bytes += buffers.stream().mapToLong(ByteBuffer::remaining).sum();
      if (bytes <= maxBytes) {
        body.onNext(buffers);
      } else {
        onError(new IOException("the answer is longer than " + maxBytes + " bytes"));
        Objects.requireNonNull(subscription).cancel();
      }
    }

    @Override
    public void onError(Throwable failure) {
      body.onError(failure);
    }

    @Override
    public void onComplete() {
      body.onComplete();
    }

    @Override
    public CompletionStage<byte[]> getBody() {
      return body.getBody();
    }
  }
}
