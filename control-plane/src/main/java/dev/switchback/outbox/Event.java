package dev.switchback.outbox;

import dev.switchback.crypto.Digests;
import dev.switchback.json.Json;
import java.time.Instant;

/**
 * Something that receivers are told. Its body is fixed once, so every delivery is the same bytes.
 *
 * @param subject what it is about; each receiver gets one subject's events in order
 */
public record Event(String id, String type, String subject, Instant at, String body) {
  private record Body(String id, String type, Instant timestamp, Object data) {}

  /** The id follows from the type and {@code occurrence}, which names this one happening. */
  public static Event of(String occurrence, String type, String subject, Instant at, Object data) {
    String id = "evt_" + Digests.sha256Hex(type + " " + occurrence).substring(0, 32);
    return new Event(id, type, subject, at, Json.write(new Body(id, type, at, data)));
  }
}
