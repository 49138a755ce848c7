package dev.switchback.payment;

import static dev.switchback.payment.AttemptKind.PAYMENT;
import static dev.switchback.payment.AttemptKind.REFUND;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.switchback.json.Json;
import dev.switchback.outbox.Event;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * What the journal tells of refunds. A record is given by what is unusual in it, in single quotes.
 */
class JournalledRefundsTest extends WithStores {
  private int made;

  private Change change(String id, String state, String fields) {
    return change(id, state, fields, Json.MAPPER.createObjectNode());
  }

  private Change change(String id, String state, String fields, JsonNode more) {
    ObjectNode record = Json.MAPPER.createObjectNode();
    record.put("attempt", id).put("key", "key-" + id).put("order", "A1").put("channel", "bank");
    record.put("state", state).put("rev", 1).put("created_ms", ++made).put("updated_ms", made);
    record.setAll((ObjectNode) Json.tree("{" + fields.replace('\'', '"') + "}"));
    record.setAll((ObjectNode) more);
    Payment attempt = Payment.parse(record.toString());
    return new Change(
        made + "-0",
        attempt,
        new Step(
            Instant.EPOCH,
            "transition",
            "answer",
            null,
            attempt.state(),
            "bank",
            null,
            null,
            null));
  }

  private Change refund(String id, String state, String fields) {
    return change(id, state, "'kind':'refund','payment':'p'," + fields);
  }

  private static void append(Change... changes) {
    journal.log().append(List.of(changes), 0, Instant.EPOCH);
  }

  private static JsonNode shown(String attempt) {
    return Json.tree(Json.write(journal.history(attempt)));
  }

  private static List<String> found(String name, AttemptKind... kinds) {
    PaymentFilter filter =
        new PaymentFilter(
            Set.of(kinds),
            List.of(new PaymentFilter.Name(PaymentFilter.By.ANYTHING, name)),
            null,
            Set.of(),
            null,
            false,
            null,
            null);
    return new SqlHistories(journal.database())
        .list(filter, Slice.newest(9)).stream()
            .map(history -> history.payment().attempt())
            .toList();
  }

  static Stream<JsonNode> totals() throws IOException {
    return AttemptTest.rows("refund_totals");
  }

  /** A case gives only what differs from a paid payment of 1000 and its later refund. */
  @ParameterizedTest
  @MethodSource("totals")
  void theDaemonAndRedisAgreeOnWhatIsRefundedReservedAndLeft(JsonNode row) {
    Change payment =
        change("p", "SUCCEEDED", "'amount':'1000','created_ms':10", row.path("payment"));
    append(payment);
    for (JsonNode refund : row.path("refunds")) {
      append(change("r" + made, "SUCCEEDED", "'kind':'refund','created_ms':20", refund));
    }

    assertThat(List.of("refunded", "refunding", "refundable"))
        .map(sum -> shown(payment.payment().attempt()).path(sum).asText())
        .as(row.path("name").asText())
        .containsExactly(
            row.path("refunded").asText(),
            row.path("refunding").asText(),
            row.path("left").asText());
  }

  /** They are counted every second, and an unchanged service's payments may all be PENDING. */
  @Test
  void stuckRefundsAreCountedWithoutReadingThePendingPayments() {
    assertThat(journal.plan(SqlBacklog.STUCK)).anyMatch(step -> step.contains("refunds_stuck"));
  }

  @Test
  void aPaymentHasItsOwnIdentitysRefundsNewestFirst() {
    append(
        change("p", "SUCCEEDED", ""),
        refund("first", "RELEASED", "'refund':'R1'"),
        refund("second", "SUCCEEDED", "'refund':'R1'"),
        change("foreign", "SUCCEEDED", "'kind':'refund','identity':'south'"));

    assertThat(shown("p").path("refunds").findValuesAsText("attempt"))
        .containsExactly("second", "first");
    assertThat(shown("p").has("kind")).isFalse();
  }

  @Test
  void refundsThatAreTooManyToShowAreStillCounted() {
    append(change("p", "SUCCEEDED", "'amount':'1000'"));
    append(
        IntStream.range(0, 105)
            .mapToObj(n -> refund("r" + n, "SUCCEEDED", "'amount':'2'"))
            .toArray(Change[]::new));

    JsonNode payment = shown("p");

    assertThat(payment.path("refunds")).hasSize(100);
    assertThat(payment.path("refunds_omitted").asInt()).isEqualTo(5);
    assertThat(payment.path("refunded").asInt()).isEqualTo(210);
  }

  @Test
  void aPaymentThatFailedHasNothingToRefund() {
    append(change("p", "FAILED", "'amount':'1000'"));

    assertThat(shown("p").has("refundable")).isFalse();
  }

  @Test
  void aRefundForAnOrderNeverSeenHasNoChannelAndNoSums() {
    append(change("r", "UNKNOWN", "'kind':'refund','refund':'R1','channel':''"));

    assertThat(shown("r").fieldNames())
        .toIterable()
        .contains("kind", "refund")
        .doesNotContain("channel", "payment", "refunded", "refunds");
  }

  @Test
  void aRefundsNameFindsItOrItsPaymentWhicheverIsAskedFor() {
    append(
        change("p", "SUCCEEDED", ""),
        change("south", "SUCCEEDED", "'identity':'south'"),
        refund("r", "PENDING", "'refund':'R1','channel_reference':'WX1'"));

    for (String name : List.of("key-r", "R1", "WX1")) {
      assertThat(found(name, PAYMENT)).as(name).containsExactly("p");
      assertThat(found(name, REFUND)).as(name).containsExactly("r");
    }
    assertThat(found("A1", PAYMENT)).containsExactly("south", "p");
    assertThat(found("A1", PAYMENT, REFUND)).containsExactly("r", "south", "p");
  }

  @Test
  void aPaymentsKeyFindsNoOtherPaymentWhoseRefundHasThatKey() {
    append(
        change("other", "SUCCEEDED", "'key':'shared','order':'B2'"),
        change("p", "SUCCEEDED", ""),
        refund("r", "PENDING", "'key':'shared'"));

    assertThat(found("shared", PAYMENT)).containsExactly("other");
  }

  @Test
  void eachKindHasItsOwnBacklog() {
    append(
        change("p", "UNKNOWN", ""),
        refund("r1", "UNKNOWN", "'channel':''"),
        refund("r2", "PENDING", "'conflict':'amount_mismatch'"));

    Map<AttemptKind, Backlog> backlogs = new SqlJournal(journal.database()).backlogs();

    assertThat(backlogs.get(PAYMENT))
        .isEqualTo(
            new Backlog(Map.of("bank", oneFrom(1)), Backlog.Pile.EMPTY, 0, List.of(), Map.of()));
    Backlog refunds = backlogs.get(REFUND);
    assertThat(refunds.unknownByChannel()).isEqualTo(Map.of("none", oneFrom(2)));
    assertThat(refunds.pending()).isEqualTo(oneFrom(3));
    assertThat(refunds.openConflicts()).isOne();
    assertThat(refunds.latestConflicts()).map(Payment::attempt).containsExactly("r2");
  }

  private static Backlog.Pile oneFrom(long ms) {
    return new Backlog.Pile(1, Instant.ofEpochMilli(ms));
  }

  @Test
  void aRefundsEventsShareASubjectOnlyWithOtherTriesOfItsNumber() {
    List<Change> changes =
        List.of(
            change("p", "FAILED", "'identity':'a refund','key':'k'"),
            refund("r1", "FAILED", "'identity':'a','key':'key k'"),
            refund("r2", "FAILED", "'refund':'R1'"),
            refund("r3", "SUCCEEDED", "'refund':'R1'"));

    assertThat(changes)
        .flatMap(PaymentEvents::of)
        .map((Event event) -> event.type() + " on " + event.subject())
        .containsExactly(
            "payment.failed on a refund key k",
            "refund.failed on refund/a/key+k",
            "refund.failed on refund/R1",
            "refund.succeeded on refund/R1");
  }
}
