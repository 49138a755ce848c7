package dev.switchback.payment;

import static dev.switchback.payment.PaymentState.FAILED;
import static dev.switchback.payment.PaymentState.PENDING;
import static dev.switchback.payment.PaymentState.SUCCEEDED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.switchback.Refusal;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OrdersTest extends WithStores {
  private final Orders orders = new Orders(new SqlHistories(journal.database()));
  private int made;

  /** An attempt for 100 on the order A, later than those before it. */
  private Payment attempt(PaymentState state, Object... pairs) {
    Stream<Object> usual = Stream.of("order", "A", "amount", "100", "created_ms", ++made);
    return Records.payment("a" + made, state, Stream.concat(usual, Stream.of(pairs)).toArray());
  }

  private static void append(List<Payment> attempts) {
    Step step = new Step(Instant.EPOCH, "claim", "gateway", null, PENDING, "x", null, null, null);
    journal
        .log()
        .append(
            attempts.stream().map(one -> new Change("1-0", one, step)).toList(), 0, Instant.EPOCH);
  }

  /** Attempts are given oldest first, each as its state and the fields that differ. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          sending            | FAILED; IN_FLIGHT
          awaiting_payment   | PENDING
          unknown            | RELEASED; UNKNOWN
          not_paid           | FAILED; CANCELLED; RELEASED
          not_paid           | FAILED conflict=late_success conflict_closed_ms=9
          paid               | FAILED; SUCCEEDED
          paid               | SUCCEEDED; FAILED kind=refund
          paid               | SUCCEEDED amount=0
          paid               | SUCCEEDED lock_ended=true; SUCCEEDED channel=bank
          awaiting_payment   | SUCCEEDED lock_ended=true; PENDING
          not_paid           | SUCCEEDED lock_ended=true; FAILED
          paid               | FAILED; SUCCEEDED lock_ended=true
          refunding          | SUCCEEDED; SUCCEEDED kind=refund amount=30; UNKNOWN kind=refund amount=70
          refunding          | SUCCEEDED; PENDING kind=refund amount=
          partly_refunded    | SUCCEEDED; SUCCEEDED kind=refund amount=99
          partly_refunded    | SUCCEEDED amount=; SUCCEEDED kind=refund
          refunded           | SUCCEEDED; SUCCEEDED kind=refund amount=30; SUCCEEDED kind=refund amount=70
          refunded           | SUCCEEDED amount=; SUCCEEDED kind=refund amount= takes_rest=true
          paid_after_failure | FAILED conflict=late_success
          paid_after_failure | RELEASED conflict=late_success; PENDING channel=bank
          paid_twice         | FAILED conflict=late_success; SUCCEEDED channel=bank
          paid_twice         | FAILED conflict=late_success channel_reference=1; SUCCEEDED channel_reference=2
          paid_twice         | SUCCEEDED conflict=late_success conflict_closed_ms=9; SUCCEEDED channel=bank
          paid               | SUCCEEDED; SUCCEEDED channel=bank; SUCCEEDED kind=refund payment=a1
          conflict           | FAILED conflict=late_success; SUCCEEDED
          conflict           | FAILED conflict=late_success; SUCCEEDED kind=refund payment=a1
          conflict           | PENDING conflict=amount_mismatch
          conflict           | SUCCEEDED; SUCCEEDED kind=refund conflict=late_failure
          never_seen         | UNKNOWN kind=refund
          """)
  void anOrderStandsWhereItsMoneyIs(String standing, String story) {
    List<Payment> attempts = new ArrayList<>();
    for (String attempt : story.split("; ", -1)) {
      List<String> words = List.of(attempt.split("[ =]", -1));
      Object[] pairs = words.stream().skip(1).map(word -> word.isEmpty() ? null : word).toArray();
      attempts.add(attempt(PaymentState.valueOf(words.get(0)), pairs));
    }
    append(attempts);

    assertThat(orders.numbered("A", null).orElseThrow().standing().word()).isEqualTo(standing);
  }

  @Test
  void aChargeIsNotHiddenByAnyNumberOfLaterAttempts() {
    append(List.of(attempt(FAILED, "conflict", "late_success")));
    append(Stream.generate(() -> attempt(FAILED)).limit(Orders.MOST_SHOWN + 5).toList());

    Orders.Order order = orders.numbered("A", null).orElseThrow();

    assertThat(order.standing()).isEqualTo(Standing.PAID_AFTER_FAILURE);
    assertThat(order.omitted()).isEqualTo(5);
  }

  @Test
  void ordersOfTwoIdentitiesAreNeverMixed() {
    append(List.of(attempt(SUCCEEDED, "identity", "north"), attempt(FAILED, "identity", "south")));

    assertThat(orders.numbered("A", "south").orElseThrow().standing()).isEqualTo(Standing.NOT_PAID);
    assertThat(orders.withAttempt("a1").orElseThrow().attempts()).hasSize(1);
    assertThat(orders.numbered("A", "west")).isEmpty();
    assertThatThrownBy(() -> orders.numbered("A", null)).isInstanceOf(Refusal.class);
  }

  @Test
  void aSuccessThatWasNeverSentStandsWithTheOnlyIdentityOfItsOrder() {
    append(
        List.of(
            attempt(SUCCEEDED, "identity", "north"),
            attempt(
                SUCCEEDED, "attempt", "unseen-1", "channel", "bank", "conflict", "never_seen")));

    assertThat(
            List.of(
                orders.numbered("A", null),
                orders.numbered("A", "north"),
                orders.withAttempt("unseen-1")))
        .map(order -> order.orElseThrow().standing())
        .containsOnly(Standing.PAID_TWICE);
  }

  @Test
  void attemptsWithNoOrderStandWithTheOthersOfTheirKey() {
    append(
        List.of(
            attempt(FAILED, "order", null, "key", "k"),
            attempt(SUCCEEDED, "order", null, "key", "k"),
            attempt(PENDING, "order", null, "key", "other")));

    assertThat(orders.withAttempt("a1").orElseThrow().attempts())
        .map(attempt -> attempt.record().attempt())
        .containsExactly("a2", "a1");
  }

  @Test
  void aRefundStandsInsideItsPaymentOrElseApart() {
    append(
        List.of(
            attempt(SUCCEEDED),
            attempt(PENDING, "kind", "refund", "payment", "a1"),
            attempt(FAILED, "kind", "refund", "payment", "lost", "channel", "bank")));

    Orders.Order order = orders.withAttempt("a2").orElseThrow();

    assertThat(order.attempts().get(0).refunds()).hasSize(1);
    assertThat(order.refunds()).map(refund -> refund.record().attempt()).containsExactly("a3");
  }
}
