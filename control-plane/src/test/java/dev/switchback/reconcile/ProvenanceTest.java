package dev.switchback.reconcile;

import static dev.switchback.payment.PaymentState.FAILED;
import static dev.switchback.payment.PaymentState.SUCCEEDED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.switchback.payment.PaymentState;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ProvenanceTest {
  private static final Instant NOON = Instant.parse("2026-12-25T04:00:00Z");

  private final Provenance provenance = new Provenance("bank");
  private final Map<String, List<Booking>> journal = new HashMap<>();

  @Test
  void anotherChannelsFileIsNoticedThoughItBeginsWithThousandsOfOurOwn() {
    rows(3000, booking("bank", SUCCEEDED));
    rows(97_000, booking("wechat", SUCCEEDED));

    assertThat(provenance.otherChannel(journal)).contains("wechat");
    assertThat(provenance.sample()).hasSizeBetween(1000, 2000);
  }

  @Test
  void aDayOfNothingButDoubleChargesAfterFailoverIsOurs() {
    rows(50, booking("bank", FAILED), booking("wechat", SUCCEEDED));

    assertThat(provenance.otherChannel(journal)).isEmpty();
  }

  @Test
  void aFewRowsFromElsewhereAmongUnguardedTrafficAreOurs() {
    rows(5, booking("wechat", SUCCEEDED));
    rows(6);

    assertThat(provenance.otherChannel(journal)).isEmpty();
  }

  private void rows(int count, Booking... attempts) {
    for (int i = 0; i < count; i++) {
      String number = "order-" + journal.size();
      journal.put(number, List.of(attempts));
      provenance.addPayment(number);
    }
  }

  private static Booking booking(String channel, PaymentState state) {
    Instant paidAt = state.isPaid() ? NOON : null;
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
        NOON.toEpochMilli(),
        paidAt,
        false,
        null);
  }
}
