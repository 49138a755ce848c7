package dev.switchback.system.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import java.util.Map;

/** A request exactly as it reached a {@link Backend}. */
public final class Received {
  private final String[] requestLine;
  private final HttpMessage message;

  Received(HttpMessage message) {
    this.message = message;
    requestLine = message.firstLine().split(" ", 3);
  }

  public String method() {
    return requestLine[0];
  }

  public String target() {
    return requestLine[1];
  }

  public List<Map.Entry<String, String>> allHeaders() {
    return message.allHeaders();
  }

  public List<String> headers(String name) {
    return message.headers(name);
  }

  public String header(String name) {
    return message.header(name);
  }

  public String channel() {
    return header("X-Payment-Channel");
  }

  public byte[] body() {
    return message.body();
  }

  public String text() {
    return new String(body(), UTF_8);
  }

  @Override
  public String toString() {
    return method() + " " + target() + " via " + channel();
  }
}
