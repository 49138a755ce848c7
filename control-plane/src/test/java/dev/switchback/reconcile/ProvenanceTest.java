package dev.switchback.reconcile;

import static dev.switchback.payment.PaymentState.FAILED;
import static dev.switchback.payment.PaymentState.SUCCEEDED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.switchback.config.InlineSection;
import dev.switchback.payment.PaymentState;
import dev.switchback.statement.StatementConfig;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ProvenanceTest {
  private static final Instant NOON = Instant.parse("2026-12-25T04:00:00Z");

  private final StatementDay day =
      new StatementDay(
          "bank",
          LocalDate.of(2026, 12, 25),
          InlineSection.read("statement", "format: csv", keys -> StatementConfig.read(keys, null)),
          new RefundSetup(false, false));
  private final Provenance provenance = new Provenance(day);
  private final Map<String, List<Booking>> journal = new HashMap<>();

  @Test
  void anotherChannelsFileIsRefused() {
    rows(3, booking("wechat", SUCCEEDED, NOON));

    assertThatThrownBy(this::check).hasMessageContaining("on the channel wechat");
  }

  @Test
  void theNextDaysFileIsRefusedThoughItBeginsWithThousandsThatFitThisDay() {
    rows(3000, booking("bank", SUCCEEDED, NOON.plus(Duration.ofHours(12))));
    rows(97_000, booking("bank", SUCCEEDED, NOON.plus(Duration.ofDays(1))));

    assertThatThrownBy(this::check).hasMessageContaining("on 2026-12-26");
    assertThat(provenance.sample()).hasSizeBetween(1000, 2000);
  }

  @Test
  void aDayOfNothingButDoubleChargesAfterFailoverIsCompared() {
    rows(50, booking("bank", FAILED, NOON), booking("wechat", SUCCEEDED, NOON));

    assertThatNoException().isThrownBy(this::check);
  }

  @Test
  void aFewRowsFromElsewhereAmongUnguardedTrafficAreCompared() {
    rows(5, booking("wechat", SUCCEEDED, NOON));
    rows(6);

    assertThatNoException().isThrownBy(this::check);
  }

  private void rows(int count, Booking... attempts) {
    for (int i = 0; i < count; i++) {
      String number = "order-" + journal.size();
      journal.put(number, List.of(attempts));
      provenance.addPayment(number);
    }
  }

  private void check() {
    Takings none = Takings.of(day, Map.of(), Map.of());
    provenance.check("bill.csv", new Reading.Result(none, true, true, true), journal, null);
  }

  private static Booking booking(String channel, PaymentState state, Instant at) {
    Instant paidAt = state.isPaid() ? at : null;
    return new Booking(
        "attempt",
        "",
        "key",
        "order",
        channel,
        null,
        state,
        100L,
        null,
        at.toEpochMilli(),
        paidAt,
        false,
        null);
  }
}
