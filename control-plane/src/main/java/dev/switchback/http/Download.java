package dev.switchback.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.switchback.Causes;
import io.javalin.http.Context;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import org.eclipse.jetty.ee10.servlet.ServletChannel;
import org.eclipse.jetty.ee10.servlet.ServletContextRequest;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Sends files while they are being written. One that fails half-way never looks whole. */
public final class Download {
  /** The header for what the file's reader should know, since a file has no place for it. */
  public static final String WARNING = "X-Warning";

  private static final Logger LOG = LoggerFactory.getLogger(Download.class);

  /** Each holds one of the server's threads for as long as its client takes. */
  private static final int MAX_AT_ONCE = 8;

  private static final Duration LONGEST_STALL = Duration.ofMinutes(10);

  private final Semaphore places = new Semaphore(MAX_AT_ONCE);

  public void csv(Context request, String fileName, Consumer<Appendable> content)
      throws IOException {
    if (!places.tryAcquire()) {
      throw new ApiProblem(503, MAX_AT_ONCE + " downloads are under way; try again");
    }
    ServletChannel channel =
        ServletContextRequest.getServletContextRequest(request.req()).getServletChannel();
    try {
      channel.setIdleTimeout(LONGEST_STALL.toMillis());
      request
          .contentType("text/csv; charset=utf-8")
          .header("Content-Disposition", "attachment; filename=\"" + fileName + "\"")
          // Without chunks, as for a client that closes, a cut would look like the end.
          .header("Transfer-Encoding", "chunked");
      Writer out =
          new BufferedWriter(new OutputStreamWriter(request.res().getOutputStream(), UTF_8));
      content.accept(out);
      out.flush();
    } catch (IOException | RuntimeException | Error failure) {
      if (!request.res().isCommitted()) {
        request.res().reset();
        throw failure;
      }
      LOG.warn("the download of {} broke off: {}", fileName, Causes.root(failure));
      // The status has left, so only the missing last chunk can tell the client.
      channel.abort(failure);
    } finally {
      places.release();
    }
  }
}
