package dev.switchback.payment;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** SQLite has no statistics here, so its plan for an empty journal is that for a large one. */
class SqlSelectionTest extends WithStores {
  @ParameterizedTest
  @CsvSource({
    "PAYMENT,       ,     ,      , payments_by_age",
    "REFUND,        ,     ,      , refunds_by_age",
    "PAYMENT, FAILED,     ,      , payments_by_state",
    "REFUND,  FAILED,     ,      , refunds_by_state",
    "PAYMENT,       , bank,      , payments_by_channel",
    "REFUND,  FAILED, bank,      , payments_by_channel",
    "PAYMENT,       ,     , north, payments_by_identity",
    "REFUND,        ,     , north, payments_by_identity",
    "PAYMENT, FAILED, bank, north, payments_by_channel_and_identity",
    "REFUND,        , bank, north, payments_by_channel_and_identity"
  })
  void eachFilterIsReadFromTheIndexThatHoldsAllOfIt(
      AttemptKind kind, PaymentState state, String channel, String identity, String index) {
    for (Instant day : new Instant[] {null, Instant.ofEpochSecond(1)}) {
      Set<PaymentState> states = state == null ? Set.of() : Set.of(state);
      PaymentFilter filter =
          new PaymentFilter(Set.of(kind), List.of(), identity, states, channel, false, day, day);
      SqlSelection.Statement select = new SqlSelection(filter, Slice.newest(50)).attempts();

      assertThat(journal.plan(select.sql(), select.values().toArray()))
          .filteredOn(step -> step.matches("\\w+ payments\\b.*"))
          .isNotEmpty()
          .allMatch(step -> (step + " ").contains(" INDEX " + index + " "));
    }
  }
}
