package dev.switchback.provider;

import dev.switchback.config.ProviderConfig;
import dev.switchback.config.Values;
import dev.switchback.http.BoundedHttp;
import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** Streams a statement to disk, within a size and a deadline. */
public final class Downloads {
  private static final long SIZE_CHECK_MILLIS = 50;

  private Downloads() {}

  public static URI link(String text) throws ProviderException {
    try {
      return Values.httpUrl(text);
    } catch (IllegalArgumentException e) {
      throw new ProviderException(Fault.DOWN, "the answer has no usable download link");
    }
  }

  public static void save(
      ProviderConfig config, HttpRequest request, Path file, long maxBytes, Deadline deadline)
      throws ProviderException {
    CompletableFuture<HttpResponse<Path>> exchange =
        BoundedHttp.client(config.caFile())
            .sendAsync(
                request,
                HttpResponse.BodyHandlers.ofFile(
                    file,
                    StandardOpenOption.CREATE,
                    StandardOpenOption.WRITE,
                    StandardOpenOption.TRUNCATE_EXISTING));
    try {
      int status = await(exchange, file, maxBytes, deadline).statusCode();
      if (status != 200) {
        throw new ProviderException(Fault.ofStatus(status), "the download gave HTTP " + status);
      }
      requireWithin(file.toFile().length(), maxBytes);
    } catch (ExecutionException e) {
      throw new ProviderException(Fault.DOWN, "the download failed: " + BoundedHttp.describe(e));
    } catch (InterruptedException e) {
      throw ProviderException.interrupted();
    } finally {
      exchange.cancel(true);
    }
  }

  public static void requireWithin(long bytes, long maxBytes) throws ProviderException {
    if (bytes > maxBytes) {
      throw new ProviderException(
          Fault.REJECTED, "the statement is over statement.max_size, " + maxBytes + " bytes");
    }
  }

  private static HttpResponse<Path> await(
      CompletableFuture<HttpResponse<Path>> exchange, Path file, long maxBytes, Deadline deadline)
      throws ProviderException, ExecutionException, InterruptedException {
    while (true) {
      try {
        return exchange.get(
            Math.min(SIZE_CHECK_MILLIS, deadline.remaining().toMillis()), TimeUnit.MILLISECONDS);
      } catch (TimeoutException stillRunning) {
        requireWithin(file.toFile().length(), maxBytes);
      }
    }
  }
}
