package dev.switchback.system.provider;

import static dev.switchback.provider.CallbackRefusal.Kind.FOREIGN;
import static dev.switchback.provider.CallbackRefusal.Kind.FORGED;
import static dev.switchback.provider.CallbackRefusal.Kind.STALE;
import static dev.switchback.provider.CallbackRefusal.Kind.UNAVAILABLE;
import static dev.switchback.sandbox.channel.Fault.DECOY;
import static dev.switchback.sandbox.channel.Fault.ERROR;
import static dev.switchback.sandbox.channel.Fault.HANG;
import static dev.switchback.sandbox.channel.Fault.REFUSE;
import static dev.switchback.system.provider.Accounts.Kind.WECHAT_CERTIFICATES;
import static dev.switchback.system.provider.Accounts.Kind.WECHAT_PUBLIC_KEY;
import static org.assertj.core.api.Assertions.assertThat;

import dev.switchback.provider.Callback;
import dev.switchback.provider.CallbackRefusal;
import dev.switchback.provider.Fault;
import dev.switchback.provider.OrderState;
import dev.switchback.provider.Provider;
import dev.switchback.sandbox.channel.Notification;
import dev.switchback.sandbox.channel.Order;
import dev.switchback.sandbox.wechat.WechatPay;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class WechatAdapterTest extends AdapterTest {
  private final WechatPay wechat = accounts.sandbox().wechat();
  private final Provider provider = accounts.connect(WECHAT_CERTIFICATES);

  @Test
  void anUnknownOrderIsNotFoundAndATestOrderIsLeftClosed() throws Exception {
    assertThat(provider.query("never|sent*", Instant.now(), TIMEOUT).state())
        .isEqualTo(OrderState.NOT_FOUND);

    provider.probeTrade(TIMEOUT);
    assertThat(wechat.books().orders()).singleElement().returns(Order.State.CLOSED, Order::state);
  }

  @Test
  void anOrderNumberCannotChangeTheUrl() {
    for (String order : List.of("../refund", "a?mchid=2", "a b", "")) {
      assertFault(
          Fault.REJECTED, "order number", () -> provider.query(order, Instant.now(), TIMEOUT));
    }
    assertThat(wechat.calls()).isZero();
  }

  @Test
  void aDecoyIsNeverBelievedAndIsNoOutage() throws Exception {
    wechat.injectNext(DECOY, 2);
    provider.probe(TIMEOUT);

    wechat.inject(DECOY);
    assertFault(Fault.INCONCLUSIVE, "decoy", () -> provider.probe(TIMEOUT));
    assertRefused(CallbackRefusal.Kind.DECOY, () -> provider.verify(genuine()));
  }

  @Test
  void theBackupHostAnswersWhileTheFirstRefusesOrHangs() throws Exception {
    String order = paid(wechat).number();
    for (var trouble : List.of(REFUSE, HANG)) {
      wechat.inject(trouble);
      Provider fresh = accounts.connect(WECHAT_PUBLIC_KEY);

      assertThat(fresh.query(order, Instant.now(), Duration.ofSeconds(4)).state())
          .isEqualTo(OrderState.SUCCEEDED);
      wechat.heal();
    }
  }

  @Test
  void twoCertificatesMayAlternateAndAreDownloadedOnce() throws Exception {
    List<String> serials = List.of(wechat.keys().currentSerial(), wechat.keys().rotate());
    provider.probe(TIMEOUT);
    long calls = wechat.calls();

    for (int turn = 0; turn < 4; turn++) {
      wechat.keys().signWith(serials.get(turn % 2));
      assertThat(provider.verify(genuine())).isPresent();
      provider.probe(TIMEOUT);
    }
    assertThat(wechat.calls() - calls).isEqualTo(4);
  }

  @Test
  void aRotationThatWasIdledThroughIsFollowedByCallbacksAndByQueries() throws Exception {
    provider.probe(TIMEOUT);

    rotateAndRetire();
    assertThat(provider.verify(genuine())).isPresent();
    rotateAndRetire();
    String order = paid(wechat).number();
    assertThat(provider.query(order, Instant.now(), TIMEOUT).state())
        .isEqualTo(OrderState.SUCCEEDED);
  }

  private void rotateAndRetire() {
    wechat.keys().rotate();
    wechat.keys().retireOld();
  }

  @Test
  void whileTheKeyCannotBeLookedUpACallbackIsDeferredAndNotCalledForged() {
    wechat.inject(ERROR);

    assertRefused(UNAVAILABLE, () -> provider.verify(genuine()));
  }

  @Test
  void aCallbackWithAMissingOrDamagedHeaderIsForged() {
    Notification real = wechat.notification(paid(wechat));
    for (String header : List.of("Signature", "Nonce", "Timestamp", "Serial")) {
      for (String value : List.of("", "%%% not Base64 %%%")) {
        Map<String, String> headers = new HashMap<>(real.headers());
        headers.put("Wechatpay-" + header, value);
        assertRefused(FORGED, () -> provider.verify(new Callback(headers, real.body())));
      }
    }
  }

  @Test
  void aCallbackOverFiveMinutesFromOurClockIsStale() throws Exception {
    Order order = paid(wechat);
    for (int seconds : List.of(-360, 360)) {
      Callback stale = callback(wechat.notification(order, Instant.now().plusSeconds(seconds)));
      assertRefused(STALE, () -> provider.verify(stale));
    }
    Callback recent = callback(wechat.notification(order, Instant.now().minusSeconds(240)));
    assertThat(provider.verify(recent)).isPresent();
  }

  @Test
  void aGenuineCallbackForAnotherMerchantIsRefused() {
    wechat.keys().signWith(wechat.keys().publicKeyId());
    for (var change :
        List.of(Map.of("mch_id", "1900000002"), Map.of("api_v3_key", "k".repeat(32)))) {
      Provider other = accounts.connect(WECHAT_PUBLIC_KEY, change, Clock.systemUTC());
      assertRefused(FOREIGN, () -> other.verify(genuine()));
    }
  }

  private Callback genuine() {
    return callback(wechat.notification(paid(wechat)));
  }
}
