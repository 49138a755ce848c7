package dev.switchback.payment.resolver;

import static dev.switchback.payment.PaymentState.PENDING;
import static dev.switchback.payment.PaymentState.RELEASED;
import static dev.switchback.payment.PaymentState.SUCCEEDED;
import static dev.switchback.payment.PaymentState.UNKNOWN;
import static dev.switchback.payment.Records.payment;
import static org.assertj.core.api.Assertions.assertThat;

import dev.switchback.payment.Payment;
import dev.switchback.payment.WithStores;
import java.util.List;
import org.junit.jupiter.api.Test;

class SqlNeighboursTest extends WithStores {
  private static final Payment LOST = payment("lost", UNKNOWN, "identity", "shop");

  private final Neighbours neighbours =
      new SqlNeighbours(journal.database(), null, channel -> true);

  @Test
  void witnessesAreTheLatestOtherOrdersOfTheRouteOnTheChannel() {
    journal(
        payment("first", SUCCEEDED, "created_ms", 1),
        payment("third", SUCCEEDED, "created_ms", 3),
        payment("second", SUCCEEDED, "created_ms", 2),
        payment("unpaid", PENDING, "created_ms", 4),
        payment("lost", SUCCEEDED, "created_ms", 4),
        payment("no-order", SUCCEEDED, "created_ms", 4, "order", null),
        payment("unseen-1", SUCCEEDED, "created_ms", 4, "route", null),
        payment("other-route", SUCCEEDED, "created_ms", 4, "route", "combined"),
        payment("other-channel", SUCCEEDED, "created_ms", 4, "channel", "alipay"));

    assertThat(neighbours.latestOfRoute(LOST, List.of(SUCCEEDED), 2))
        .extracting(Payment::order)
        .containsExactly("third", "second");
  }

  @Test
  void aChannelsRoutesAreThoseThatHaveSentItAPayment() {
    journal(
        payment("first", SUCCEEDED, "route", "wallet"),
        payment("second", PENDING, "route", "wallet"),
        payment("third", UNKNOWN, "route", "card"),
        payment("old", SUCCEEDED, "route", null),
        payment("back", SUCCEEDED, "route", "refunds", "kind", "refund"),
        payment("elsewhere", SUCCEEDED, "route", "bank", "channel", "alipay"));

    assertThat(neighbours.routesTo("wechat")).containsExactlyInAnyOrder("card", "wallet");
  }

  @Test
  void anOrderIsPaidOnlyOnTheChannelOfItsSuccess() {
    journal(
        LOST,
        payment("retry", SUCCEEDED, "order", "lost", "channel", "alipay"),
        payment("another", SUCCEEDED));

    assertThat(neighbours.havePaid(LOST, "alipay")).isTrue();
    assertThat(neighbours.havePaid(LOST, "wechat")).isFalse();
  }

  @Test
  void anOrderIsSharedOnceAnotherIdentityHasAnyAttemptWithItsNumber() {
    journal(LOST, payment("other-order", SUCCEEDED, "identity", "rival"));
    assertThat(neighbours.shareOrder(LOST, null)).isFalse();

    journal(payment("twin", RELEASED, "identity", "rival", "order", "lost", "channel", "alipay"));

    assertThat(neighbours.shareOrder(LOST, null)).isTrue();
    assertThat(neighbours.shareOrder(LOST, "alipay")).isTrue();
    assertThat(neighbours.shareOrder(LOST, "wechat")).isFalse();
  }

  @Test
  void aKeyIsSharedOnceAnotherIdentityHasAnyAttemptWithIt() {
    journal(LOST, payment("other-key", SUCCEEDED, "identity", "rival", "order", "lost"));
    assertThat(neighbours.shareKey(LOST)).isFalse();

    journal(payment("twin", RELEASED, "identity", "rival", "key", "lost", "channel", "alipay"));

    assertThat(neighbours.shareKey(LOST)).isTrue();
  }

  @Test
  void aPaymentWithAReferenceHasOnlyWitnessesWithOne() {
    Payment named = payment("named", UNKNOWN, "channel_reference", "P1");
    journal(payment("plain", SUCCEEDED), payment("renamed", SUCCEEDED, "channel_reference", "P2"));

    assertThat(neighbours.latestOfRoute(named, List.of(SUCCEEDED), 3))
        .extracting(Payment::order)
        .containsExactly("renamed");
  }

  @Test
  void aRouteHasReferencesOnceOneDiffersFromItsOrder() {
    journal(
        payment("same", PENDING, "channel_reference", "same"),
        payment("elsewhere", PENDING, "channel_reference", "P1", "route", "card"));
    assertThat(neighbours.haveReferences(LOST)).isFalse();

    journal(payment("renamed", PENDING, "channel_reference", "P2"));

    assertThat(neighbours.haveReferences(LOST)).isTrue();
  }
}
