package dev.switchback.system.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.switchback.json.Json;
import java.util.List;

/** What a client got. */
public final class Answer {
  private final HttpMessage message;

  Answer(HttpMessage message) {
    this.message = message;
  }

  public int status() {
    return Integer.parseInt(message.firstLine().split(" ", 3)[1]);
  }

  public String header(String name) {
    return message.header(name);
  }

  public List<String> headers(String name) {
    return message.headers(name);
  }

  public byte[] body() {
    return message.body();
  }

  public String text() {
    return new String(body(), UTF_8);
  }

  public JsonNode json() {
    return Json.tree(text());
  }

  @Override
  public String toString() {
    return status() + " " + message.allHeaders() + " " + text();
  }
}
