package dev.switchback.cli;

import com.fasterxml.jackson.databind.JsonNode;
import dev.switchback.config.Money;
import dev.switchback.json.Json;
import dev.switchback.payment.PaymentState;
import dev.switchback.sql.ReplicaLag;
import java.math.BigInteger;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** How commands write the payments and refunds that the daemon returns. */
final class PaymentText {
  static final String BEHIND = "the journal is behind Redis, so the latest changes may be missing";
  static final String INDEXING =
      "payments from before the upgrade are still being indexed by their transaction numbers";

  private static final Pattern OTHER_AMOUNT =
      Pattern.compile("^(paid|refunded) (\\d+), expected (\\d+)$");

  private PaymentText() {}

  /** What to say below an answer that may come from the read replica. */
  static List<String> freshness(JsonNode answer) {
    ReplicaLag replica = Json.MAPPER.convertValue(answer.get("replica"), ReplicaLag.class);
    List<String> notes = new ArrayList<>();
    if (replica != null) {
      notes.add(replica.note());
    }
    if (!answer.path("current").asBoolean() && (replica == null || replica.hasAll())) {
      notes.add(BEHIND);
    }
    return notes;
  }

  static Table.Cell status(JsonNode paymentOrStep) {
    PaymentState state = PaymentState.valueOf(paymentOrStep.path("status").asText());
    if (hasOpenConflict(paymentOrStep)) {
      return new Table.Cell(state + " (conflict)", "bold,red");
    }
    String style =
        switch (state.kind()) {
          case PAID -> "green";
          case UNCONFIRMED -> "bold,yellow";
          case SENDING, PAYABLE -> "cyan";
          case UNPAID -> "";
        };
    return new Table.Cell(state.name(), style);
  }

  static boolean hasOpenConflict(JsonNode payment) {
    return payment.path("conflict").path("open").asBoolean();
  }

  static boolean isRefund(JsonNode attempt) {
    return attempt.has("kind");
  }

  /** One of the attempt's sums, with its currency. */
  static @Nullable String money(JsonNode attempt, String field) {
    if (!attempt.has(field)) {
      return null;
    }
    // Refunds can add up to more than a long holds.
    return Money.text(attempt.path(field).bigIntegerValue(), attempt.path("currency").textValue());
  }

  /** The journal's own words have amounts in minor units. */
  static @Nullable String detail(JsonNode attempt, JsonNode step) {
    Matcher amounts = OTHER_AMOUNT.matcher(step.path("detail").asText());
    if (!amounts.matches()) {
      return step.path("detail").textValue();
    }
    String currency = attempt.path("currency").textValue();
    return "%s %s, expected %s"
        .formatted(
            amounts.group(1),
            Money.text(new BigInteger(amounts.group(2)), currency),
            Money.text(new BigInteger(amounts.group(3)), currency));
  }

  /** A refund for an order that was never seen has none. */
  static @Nullable String channel(JsonNode attemptOrStep) {
    String channel = attemptOrStep.path("channel").asText();
    return channel.isEmpty() ? null : channel;
  }

  static @Nullable String time(JsonNode instant) {
    return time(instant, ZoneId.systemDefault());
  }

  static @Nullable String time(JsonNode instant, ZoneId zone) {
    return instant.isTextual() ? RoutingText.time(Instant.parse(instant.asText()), zone) : null;
  }

  static boolean isOpen(JsonNode attempt) {
    return hasOpenConflict(attempt)
        || !PaymentState.valueOf(attempt.path("status").asText()).isSettled();
  }

  static String describe(List<JsonNode> attempts) {
    return attempts.stream().map(PaymentText::describe).collect(Collectors.joining("; "));
  }

  private static String describe(JsonNode attempt) {
    String channel = channel(attempt);
    return "%sattempt %s%s is %s"
        .formatted(
            isRefund(attempt) ? "refund " : "",
            attempt.path("attempt").asText(),
            channel == null ? "" : " on " + channel,
            status(attempt).text());
  }

  static String change(JsonNode before, JsonNode after) {
    return describe(after) + ", was " + status(before).text();
  }
}
