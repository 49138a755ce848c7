package dev.switchback.sandbox.channel;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.LinkedHashMap;
import java.util.Map;

/** A channel's answer. {@code isCreate} marks those that the charge-and-… faults withhold. */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
public record Reply(int status, Map<String, String> headers, byte[] body, boolean isCreate) {
  public static Reply of(int status, String contentType, byte[] body) {
    return new Reply(status, Map.of("Content-Type", contentType), body, false);
  }

  public static Reply json(int status, JsonNode body) {
    return of(status, "application/json; charset=utf-8", body.toString().getBytes(UTF_8));
  }

  public Reply with(Map<String, String> more) {
    Map<String, String> all = new LinkedHashMap<>(headers);
    all.putAll(more);
    return new Reply(status, all, body, isCreate);
  }

  public Reply asCreate() {
    return new Reply(status, headers, body, true);
  }
}
