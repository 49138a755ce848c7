package dev.switchback.ledger;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.switchback.json.Json;
import dev.switchback.payment.Payment;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HoldTest {
  private static final Duration EXPIRY = Duration.ofMinutes(30);
  private static final Hold HOLD =
      new Hold("hold_1", "key", "", Hold.State.HELD, List.of(), Instant.EPOCH);

  @ParameterizedTest
  @CsvSource({"SUCCEEDED,POSTED", "CANCELLED,VOIDED", "FAILED,VOIDED", "RELEASED,EXPIRED"})
  void waitsForAConflictAndThenEndsAsItsPaymentDid(String state, Hold.State ending) {
    ObjectNode attempt = attempt(state, 1).put("conflict", "amount_mismatch");

    assertThat(due(attempt)).isEqualTo(Hold.State.HELD);
    assertThat(due(attempt.put("conflict_closed_ms", 2))).isEqualTo(ending);
  }

  @Test
  void waitsForTheConflictOfAnEarlierAttemptAlthoughALaterOneIsPaid() {
    ObjectNode earlier = attempt("RELEASED", 1).put("conflict", "late_success");

    assertThat(due(earlier, attempt("SUCCEEDED", 2))).isEqualTo(Hold.State.HELD);
  }

  private static Hold.State due(ObjectNode... records) {
    List<Payment> attempts =
        List.of(records).stream().map(record -> Payment.parse(Json.write(record))).toList();
    return HOLD.due(attempts, EXPIRY, Instant.EPOCH.plus(EXPIRY.multipliedBy(2)));
  }

  private static ObjectNode attempt(String state, long createdMs) {
    return Json.MAPPER
        .createObjectNode()
        .put("attempt", "attempt-" + createdMs)
        .put("rev", 1)
        .put("channel", "bank")
        .put("state", state)
        .put("created_ms", createdMs)
        .put("updated_ms", createdMs);
  }
}
