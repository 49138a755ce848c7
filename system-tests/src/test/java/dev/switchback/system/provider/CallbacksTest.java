package dev.switchback.system.provider;

import static dev.switchback.system.harness.Eventually.eventually;
import static dev.switchback.system.provider.Accounts.Kind.ALIPAY_CERTIFICATES;
import static dev.switchback.system.provider.Accounts.Kind.WECHAT_CERTIFICATES;
import static dev.switchback.system.provider.Merchant.PRICE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.switchback.sandbox.alipay.Alipay;
import dev.switchback.sandbox.channel.Channel;
import dev.switchback.sandbox.channel.Days;
import dev.switchback.sandbox.channel.Fault;
import dev.switchback.sandbox.channel.Notification;
import dev.switchback.sandbox.channel.Order;
import dev.switchback.sandbox.wechat.WechatPay;
import dev.switchback.sql.Database;
import dev.switchback.system.harness.Answer;
import dev.switchback.system.harness.Http;
import dev.switchback.system.harness.Reply;
import dev.switchback.system.harness.Stack;
import java.io.IOException;
import java.nio.charset.Charset;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Callbacks from the sandbox's providers, through the gateway, to the journal and its events. */
class CallbacksTest {
  @AutoClose
  private static final Merchant MERCHANT =
      new Merchant(WECHAT_CERTIFICATES, ALIPAY_CERTIFICATES, "health: {probe_interval: 1h}");

  private static final Stack STACK = MERCHANT.stack();
  private static final WechatPay WECHAT = MERCHANT.sandbox().wechat();
  private static final Alipay ALIPAY = MERCHANT.sandbox().alipay();

  static Stream<Named<Channel>> providers() {
    return Stream.of(Named.of("wechat", WECHAT), Named.of("alipay", ALIPAY));
  }

  @AfterEach
  void heal() {
    WECHAT.heal();
    ALIPAY.heal();
    STACK.backend().answer(request -> Reply.json(200, "{}"));
  }

  @AfterAll
  static void noSecretWasShown() throws IOException {
    MERCHANT.assertNoSecretWasShown();
  }

  @ParameterizedTest(autoCloseArguments = false)
  @MethodSource("providers")
  void aCallbackSentThreeTimesAtOnceIsAcknowledgedEachTimeAndSettlesOnce(Channel channel) {
    String number = Merchant.newNumber();
    MERCHANT.checkOut(channel, number).join();
    channel.books().create(number, "tea", PRICE, MERCHANT.callbackUrl(channel));
    channel.inject(Fault.REPEAT_CALLBACK);

    channel.books().pay(number);

    eventually(() -> assertThat(channel.callbacks().acknowledged()).isEqualTo(3));
    assertSettledOnce(number);
  }

  @ParameterizedTest(autoCloseArguments = false)
  @MethodSource("providers")
  void aCallbackThatOvertakesTheBackendsAnswerStands(Channel channel) {
    String number = Merchant.newNumber();
    CountDownLatch answered = new CountDownLatch(1);
    STACK.backend().answer(request -> Reply.json(200, "{}").once(answered));
    var checkout = MERCHANT.checkOut(channel, number);
    eventually(() -> assertThat(MERCHANT.status(number)).isEqualTo("IN_FLIGHT"));

    assertAcknowledged(channel, channel.notification(Merchant.paidAtProvider(channel, number)));
    answered.countDown();

    assertThat(checkout.join().status()).isEqualTo(200);
    assertSettledOnce(number);
  }

  @ParameterizedTest(autoCloseArguments = false)
  @MethodSource("providers")
  void aLatePendingDoesNotUndoASuccess(Channel channel) {
    Order order = MERCHANT.paidUnannounced(channel);

    assertAcknowledged(channel, channel.notification(order));
    assertAcknowledged(channel, channel.notification(order.withState(Order.State.SCANNED)));

    assertSettledOnce(order.number());
  }

  @ParameterizedTest(autoCloseArguments = false)
  @MethodSource("providers")
  void aGenuineCallbackWithAnotherAmountSettlesNothingAndOpensOneConflict(Channel channel) {
    Order order = MERCHANT.paidUnannounced(channel);
    double conflicts = STACK.metric("switchback_payment_conflicts_open");

    assertAcknowledged(channel, channel.notification(order.withAmount(1)));
    assertAcknowledged(channel, channel.notification(order.withAmount(1)));

    assertThat(MERCHANT.status(order.number())).isEqualTo("PENDING");
    assertConflict(order, "amount_mismatch");
    eventually(
        () ->
            assertThat(STACK.metric("switchback_payment_conflicts_open")).isGreaterThan(conflicts));
  }

  @Test
  void moneyForAnOrderThatWentToAnotherChannelIsAConflictAndNotItsPayment() {
    String number = MERCHANT.paidUnannounced(WECHAT).number();
    Order stray = Merchant.paidAtProvider(ALIPAY, number);

    assertAcknowledged(ALIPAY, ALIPAY.notification(stray));

    assertThat(MERCHANT.status(number)).isEqualTo("PENDING");
    assertConflict(stray, "never_seen");
  }

  @Test
  void aChineseSubjectInGbkAndASubjectThatLooksEscapedBothVerify() {
    Map.of("绿茶（大杯）", Charset.forName("GBK"), "100% A+B", UTF_8)
        .forEach(
            (subject, charset) -> {
              Order order = MERCHANT.paidUnannounced(ALIPAY);
              assertAcknowledged(
                  ALIPAY, ALIPAY.notification(order, charset, Map.of("subject", subject)));
              assertSettledOnce(order.number());
            });
  }

  @Test
  void aNewCertificateIsLearnedFromACallbackAndMayAlternateWithTheOldOne() {
    List<String> wechat = List.of(WECHAT.keys().currentSerial(), WECHAT.keys().rotate());
    List<String> alipay = List.of(ALIPAY.keys().currentSerial(), ALIPAY.keys().rotate());

    for (int turn = 1; turn <= 4; turn++) {
      WECHAT.keys().signWith(wechat.get(turn % 2));
      ALIPAY.keys().signWith(alipay.get(turn % 2));
      for (Channel channel : List.of(WECHAT, ALIPAY)) {
        Order order = MERCHANT.paidUnannounced(channel);
        assertAcknowledged(channel, channel.notification(order));
        assertThat(MERCHANT.status(order.number())).isEqualTo("SUCCEEDED");
      }
    }
  }

  @Test
  void aForgedOrStaleCallbackOfWechatPaysIsRefusedAndChangesNothing() {
    Order order = MERCHANT.paidUnannounced(WECHAT);
    Notification genuine = WECHAT.notification(order);
    Map<String, String> notBase64 = new HashMap<>(genuine.headers());
    notBase64.put("Wechatpay-Signature", "%%% not Base64 %%%");

    assertRefused(WECHAT, new Notification(notBase64, genuine.body()), 401, "forged");
    assertRefused(WECHAT, edited(genuine, "\\{", "{ "), 401, "forged");
    assertRefused(WECHAT, ALIPAY.notification(order), 401, "forged");
    assertRefused(
        WECHAT, WECHAT.notification(order, Instant.now().minusSeconds(360)), 401, "stale");
    WECHAT.injectNext(Fault.DECOY, 1);
    assertRefused(WECHAT, WECHAT.notification(order), 401, "decoy");

    assertUnchanged(order);
  }

  @Test
  void aForgedStaleOrForeignCallbackOfAlipaysIsRefusedAndChangesNothing() {
    Order order = MERCHANT.paidUnannounced(ALIPAY);
    Notification genuine = ALIPAY.notification(order);
    String old = Days.TIME.format(Instant.now().minus(Duration.ofHours(26)));

    assertRefused(ALIPAY, edited(genuine, "&sign=[^&]*", "&sign=not+Base64%21"), 401, "forged");
    assertRefused(
        ALIPAY, ALIPAY.notification(order, UTF_8, Map.of("notify_time", old)), 401, "stale");
    assertRefused(ALIPAY, ALIPAY.notification(order, UTF_8, Map.of("app_id", "7")), 403, "foreign");
    assertRefused(ALIPAY, edited(genuine, ".+", ""), 400, "malformed");

    assertUnchanged(order);
  }

  @ParameterizedTest(autoCloseArguments = false)
  @MethodSource("providers")
  void anOversizedCallbackIsRefusedAndChangesNothing(Channel channel) {
    Order order = MERCHANT.paidUnannounced(channel);
    Notification genuine = channel.notification(order);
    Notification padded =
        new Notification(genuine.headers(), Arrays.copyOf(genuine.body(), 65_537));

    assertThat(MERCHANT.deliver(channel, padded).status()).isEqualTo(413);

    assertUnchanged(order);
  }

  @Test
  void aGetWithAQueryIsNoCallbackOfAProviderThatPosts() {
    Order order = MERCHANT.paidUnannounced(ALIPAY);
    String query = "?" + new String(ALIPAY.notification(order).body(), UTF_8);
    String callbacks = STACK.gateway("/_switchback/callbacks/");

    assertThat(Http.get(callbacks + "alipay" + query).status()).isEqualTo(400);
    assertThat(Http.get(callbacks + "wechat" + query).status()).isEqualTo(401);

    assertUnchanged(order);
  }

  @Test
  void onlyAPostForAChannelWithAProviderIsACallback() {
    String callbacks = STACK.gateway("/_switchback/callbacks/");

    assertThat(Http.post(callbacks + "nobody", "{}").status()).isEqualTo(404);
    assertThat(Http.post(callbacks + "bank", "{}").status()).isEqualTo(404);
    assertThat(Http.get(callbacks + "wechat").status()).isEqualTo(405);
    assertThat(Http.post(STACK.admin("/internal/callbacks/wechat"), "{}").status()).isEqualTo(401);
  }

  @Test
  void aCallbackIsNotAcknowledgedWhileTheJournalCannotCommit() {
    Order order = MERCHANT.paidUnannounced(WECHAT);
    Notification callback = WECHAT.notification(order);

    try (Database database = new Database(STACK.config().database())) {
      database.write(
          sql -> {
            sql.execute("UPDATE payments SET rev = rev");
            assertRefused(WECHAT, callback, 503, "unavailable");
          });
    }

    eventually(() -> assertAcknowledged(WECHAT, callback));
    assertSettledOnce(order.number());
  }

  @Test
  void anAcknowledgedCallbackOutlastsAKilledDaemonAndAnUnansweredOneIsTakenWhenRepeated() {
    Order first = MERCHANT.paidUnannounced(ALIPAY);
    Order second = MERCHANT.paidUnannounced(ALIPAY);

    assertAcknowledged(ALIPAY, ALIPAY.notification(first));
    MERCHANT.daemon().kill();
    STACK.redis().restartEmpty();
    assertThat(MERCHANT.deliver(ALIPAY, ALIPAY.notification(second)).status()).isEqualTo(503);
    MERCHANT.startDaemon();

    eventually(() -> assertThat(MERCHANT.status(first.number())).isEqualTo("SUCCEEDED"));
    assertAcknowledged(ALIPAY, ALIPAY.notification(second));
    assertSettledOnce(second.number());
  }

  private static Notification edited(Notification genuine, String regex, String replacement) {
    String body = new String(genuine.body(), UTF_8).replaceFirst(regex, replacement);
    return new Notification(genuine.headers(), body.getBytes(UTF_8));
  }

  private static void assertAcknowledged(Channel channel, Notification callback) {
    Answer answer = MERCHANT.deliver(channel, callback);
    if (channel == ALIPAY) {
      assertThat(answer.status() + " " + answer.text())
          .as(MERCHANT.daemon()::output)
          .isEqualTo("200 success");
    } else {
      assertThat(answer.status()).as(answer.text()).isIn(200, 204);
    }
  }

  private static void assertRefused(
      Channel channel, Notification callback, int status, String result) {
    double before = MERCHANT.callbacks(channel, result);
    Answer answer = MERCHANT.deliver(channel, callback);
    assertThat(answer.status()).as(answer.text()).isEqualTo(status);
    assertThat(answer.text()).containsIgnoringCase("fail");
    assertThat(MERCHANT.callbacks(channel, result)).as(result).isEqualTo(before + 1);
  }

  private static void assertSettledOnce(String number) {
    assertThat(MERCHANT.journalled(number).path("status").asText()).isEqualTo("SUCCEEDED");
    assertThat(MERCHANT.status(number)).isEqualTo("SUCCEEDED");
    eventually(() -> assertThat(MERCHANT.events(number)).containsExactly("payment.succeeded"));
  }

  private static void assertConflict(Order order, String kind) {
    assertThat(MERCHANT.journalled(order.number()).at("/conflict/kind").asText()).isEqualTo(kind);
    eventually(
        () -> assertThat(MERCHANT.events(order.number())).containsExactly("payment.conflict"));
  }

  private static void assertUnchanged(Order order) {
    assertThat(MERCHANT.status(order.number())).isEqualTo("PENDING");
    assertThat(MERCHANT.events(order.number())).isEmpty();
  }
}
