package dev.switchback.system.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.OutputStream;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;

/** What a {@link Backend} does with one request. */
public final class Reply {
  public interface Writer {
    void write(OutputStream out) throws Exception;
  }

  private final int status;
  private final Writer raw;
  private final StringBuilder headers = new StringBuilder();
  private byte[] body = new byte[0];
  private Duration delay = Duration.ZERO;
  private CountDownLatch gate = new CountDownLatch(0);

  private Reply(int status, Writer raw) {
    this.status = status;
    this.raw = raw;
  }

  public static Reply status(int status) {
    return new Reply(status, null);
  }

  public static Reply json(int status, String json) {
    return status(status).header("Content-Type", "application/json").body(json);
  }

  /** What a service answers at its {@code status_url} or {@code cancel_url}. */
  public static Reply says(String status) {
    return json(200, "{\"status\":\"" + status + "\"}");
  }

  /** Never answers. */
  public static Reply hang() {
    return drop().once(new CountDownLatch(1));
  }

  /** Closes the connection without an answer. */
  public static Reply drop() {
    return raw(out -> {});
  }

  /** Writes any bytes, then closes the connection. */
  public static Reply raw(Writer writer) {
    return new Reply(0, writer);
  }

  public Reply header(String name, String value) {
    headers.append(name).append(": ").append(value).append("\r\n");
    return this;
  }

  public Reply body(String text) {
    return body(text.getBytes(UTF_8));
  }

  public Reply body(byte[] bytes) {
    body = bytes;
    return this;
  }

  public Reply after(Duration latency) {
    delay = latency;
    return this;
  }

  public Reply once(CountDownLatch opened) {
    gate = opened;
    return this;
  }

  /** Returns whether the connection stays open. */
  boolean send(Received request, OutputStream out) throws Exception {
    gate.await();
    Thread.sleep(delay.toMillis());
    if (raw != null) {
      raw.write(out);
      return false;
    }
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    bytes.writeBytes(
        "HTTP/1.1 %d Reply\r\n%sContent-Length: %d\r\n\r\n"
            .formatted(status, headers, body.length)
            .getBytes(UTF_8));
    if (!request.method().equals("HEAD")) {
      bytes.writeBytes(body);
    }
    bytes.writeTo(out);
    return !"close".equalsIgnoreCase(request.header("Connection"));
  }
}
