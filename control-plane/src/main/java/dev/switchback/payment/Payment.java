package dev.switchback.payment;

import com.fasterxml.jackson.databind.JsonNode;
import dev.switchback.json.Json;
import org.jspecify.annotations.Nullable;

/**
 * One attempt to pay, at one revision. {@code json} is the record as Redis wrote it, with the
 * fields that only the scripts read; it is what a restore gives back.
 *
 * @param identity empty when payments are not scoped
 * @param key absent only from a success that was never sent
 * @param route a digest of what its route matches; absent if it was never sent, or in format 1
 * @param amount in minor units
 */
public record Payment(
    String attempt,
    int rev,
    String identity,
    @Nullable String key,
    @Nullable String order,
    @Nullable String route,
    String channel,
    PaymentState state,
    @Nullable Long amount,
    @Nullable String currency,
    long createdMs,
    long updatedMs,
    long deadlineMs,
    @Nullable String conflict,
    boolean conflictOpen,
    boolean lockEnded,
    String json)
    implements Attempt {

  public static Payment parse(String json) {
    JsonNode record = Json.tree(json);
    long createdMs = record.required("created_ms").asLong();
    return new Payment(
        record.required("attempt").asText(),
        record.required("rev").asInt(),
        record.path("identity").asText(""),
        record.path("key").textValue(),
        record.path("order").textValue(),
        record.path("route").textValue(),
        record.required("channel").asText(),
        PaymentState.valueOf(record.required("state").asText()),
        record.hasNonNull("amount") ? Long.valueOf(record.path("amount").asText()) : null,
        record.path("currency").textValue(),
        createdMs,
        record.required("updated_ms").asLong(),
        record.path("deadline_ms").asLong(createdMs),
        record.path("conflict").textValue(),
        record.hasNonNull("conflict") && !record.hasNonNull("conflict_closed_ms"),
        record.path("lock_ended").asBoolean(),
        json);
  }

  /** What a person knows it by. */
  public String name() {
    return key != null ? "key " + key : "order " + order;
  }
}
