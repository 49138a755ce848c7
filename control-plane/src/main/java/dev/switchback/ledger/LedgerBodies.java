package dev.switchback.ledger;

import com.fasterxml.jackson.databind.JsonNode;
import dev.switchback.http.ApiProblem;
import dev.switchback.http.Inputs;
import java.util.List;
import java.util.Locale;

/** Reads the ledger's requests strictly: with money, a misspelt or coerced field is a wrong sum. */
final class LedgerBodies {
  record HoldRequest(String paymentKey, String identity, List<Leg> legs) {}

  private LedgerBodies() {}

  static Account account(JsonNode body) {
    requireOnly(body, "id", "currency", "allow_negative", "shards");
    JsonNode allowNegative = body.path("allow_negative");
    JsonNode shards = body.path("shards");
    require(
        !body.hasNonNull("allow_negative") || allowNegative.isBoolean(),
        "allow_negative must be true or false");
    require(!body.hasNonNull("shards") || shards.isInt(), "shards must be a whole number");
    String currency = text(body, "currency").toUpperCase(Locale.ROOT);
    return Inputs.built(
        () -> new Account(text(body, "id"), currency, allowNegative.asBoolean(), shards.asInt(1)));
  }

  static Leg leg(JsonNode body) {
    requireOnly(body, "from", "to", "amount");
    JsonNode amount = body.path("amount");
    require(
        amount.isIntegralNumber() && amount.canConvertToLong(),
        "amount must be a whole number of minor units, unquoted, from 1 to " + Long.MAX_VALUE);
    return Inputs.built(() -> new Leg(text(body, "from"), text(body, "to"), amount.longValue()));
  }

  static HoldRequest hold(JsonNode body) {
    requireOnly(body, "payment_key", "identity", "legs");
    JsonNode legs = body.path("legs");
    require(
        legs.isArray() && !legs.isEmpty() && legs.size() <= Hold.MAX_LEGS,
        "legs must be a list of 1 to " + Hold.MAX_LEGS + " legs");
    return new HoldRequest(
        text(body, "payment_key"),
        body.hasNonNull("identity") ? text(body, "identity") : "",
        legs.valueStream().map(LedgerBodies::leg).toList());
  }

  private static String text(JsonNode body, String field) {
    JsonNode value = body.path(field);
    require(
        value.isTextual() && value.asText().matches("\\P{Cc}{1,255}"),
        field + " must be text of 1 to 255 printable characters");
    return value.asText();
  }

  private static void requireOnly(JsonNode body, String... fields) {
    String known = String.join(", ", fields);
    require(body.isObject(), "expected a JSON object with " + known);
    for (var field : body.properties()) {
      require(
          List.of(fields).contains(field.getKey()),
          "unknown field " + field.getKey() + "; the fields are " + known);
    }
  }

  private static void require(boolean condition, String cause) {
    if (!condition) {
      throw new ApiProblem(400, cause);
    }
  }
}
