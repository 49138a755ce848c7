package dev.switchback.provider.stripe;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.switchback.crypto.Digests;
import dev.switchback.provider.Callback;
import dev.switchback.provider.CallbackRefusal;
import dev.switchback.provider.CallbackRefusal.Kind;
import dev.switchback.provider.Order;
import dev.switchback.provider.OrderState;
import dev.switchback.provider.Refund;
import dev.switchback.provider.RefundState;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class StripeWebhooksTest {
  private static final long NOW = 1_800_000_000;
  private static final String PAID_INTENT =
      "'id':'pi_1','status':'succeeded','amount':990,'currency':'usd','description':'绿茶'";
  private static final String PAID = event("payment_intent.succeeded", PAID_INTENT, "");
  private static final String SESSION = "'id':'cs_1','amount_total':990,'currency':'eur',";

  private StripeWebhooks webhooks =
      webhooks("secret_key: sk_live_1, webhook_secret: [whsec_old, whsec_new]");

  @Test
  void anySignatureOfAnySecretOverTheRawBytesIsTaken() throws Exception {
    // From: printf '1800000000.{"type":"ping"}' | openssl dgst -sha256 -hmac whsec_old
    String known =
        "t=" + NOW + ",v1=4e715c19f0e23694403a02103ae6e3379e49cb0d98a226c8cba7cf48bfebd4bc";
    String rolled = "t=%d,v1=00, v1=%s,v0=00".formatted(NOW, signature("whsec_new", NOW, PAID));

    assertThat(webhooks.verify(callback(known, "{\"type\":\"ping\"}"))).isEmpty();
    assertThat(webhooks.verify(callback(rolled, PAID))).isPresent();
    assertRefused(Kind.FORGED, callback(rolled, PAID + " "));
  }

  @Test
  void anyOtherSignatureIsForged() {
    String right = signature("whsec_new", NOW, PAID);
    for (String header :
        List.of(
            "",
            "v1=" + right,
            "t=" + NOW,
            "t=" + NOW + ",v1=",
            "t=" + NOW + ",v0=" + right,
            "t=" + (NOW + 1) + ",v1=" + right,
            "t=" + "9".repeat(30) + ",v1=" + right,
            "t=" + NOW + ",v1=" + signature("whsec_other", NOW, PAID))) {
      assertRefused(Kind.FORGED, callback(header, PAID));
    }
    webhooks = webhooks("secret_key: sk_live_1");
    assertRefused(Kind.FORGED, signed(PAID, NOW));
  }

  @Test
  void anEventIsGoodForFiveMinutes() throws Exception {
    assertThat(webhooks.verify(signed(PAID, NOW - 300))).isPresent();
    assertRefused(Kind.STALE, signed(PAID, NOW - 301));
    assertRefused(Kind.STALE, signed(PAID, NOW + 301));
  }

  @Test
  void anEventOfTheOtherModeOrOfAConnectedAccountIsForeign() throws Exception {
    Callback test =
        signed(event("payment_intent.succeeded", PAID_INTENT, "'livemode':false,"), NOW);
    Callback live = signed(event("payment_intent.succeeded", PAID_INTENT, "'livemode':true,"), NOW);

    assertThat(webhooks.verify(live)).isPresent();
    assertRefused(Kind.FOREIGN, test);
    assertRefused(
        Kind.FOREIGN,
        signed(event("payment_intent.succeeded", PAID_INTENT, "'account':'acct_1',"), NOW));
    webhooks = webhooks("secret_key: rk_test_1, webhook_secret: whsec_new");
    assertThat(webhooks.verify(test)).isPresent();
    assertRefused(Kind.FOREIGN, live);
  }

  @ParameterizedTest
  @CsvSource({
    "payment_failed, requires_payment_method, PENDING",
    "payment_failed, requires_source, PENDING",
    "amount_capturable_updated, requires_capture, PENDING",
    "processing, processing, PENDING",
    "canceled, canceled, CANCELLED"
  })
  void anIntentIsPayableUntilItIsCancelled(String type, String status, OrderState state)
      throws Exception {
    assertThat(order("payment_intent." + type, "'id':'pi_1','status':'" + status + "'").state())
        .isEqualTo(state);
  }

  @Test
  void aPaidIntentGivesWhatWasTakenInIsosUnitsAndItsOrder() throws Exception {
    Order paid =
        order(
            "payment_intent.succeeded",
            "'id':'pi_1','status':'succeeded','amount':90000,'amount_received':50000,"
                + "'currency':'isk','metadata':{'order_id':'A1'}");

    assertThat(paid)
        .isEqualTo(new Order("pi_1", OrderState.SUCCEEDED, 500L, "ISK", "pi_1", "A1", List.of()));
  }

  @ParameterizedTest
  @CsvSource({
    "completed, complete, unpaid, payment, PENDING",
    "async_payment_succeeded, complete, paid, payment, SUCCEEDED",
    "async_payment_failed, complete, unpaid, payment, FAILED",
    "async_payment_failed, complete, unpaid, subscription, PENDING",
    "completed, complete, paid, subscription, SUCCEEDED",
    "expired, expired, unpaid, payment, CANCELLED",
    "expired, expired, no_payment_required, setup, CANCELLED"
  })
  void aSessionIsPaidOnlyWhenItSaysSo(
      String type, String status, String payment, String mode, OrderState state) throws Exception {
    String fields = "'status':'%s','payment_status':'%s','mode':'%s'";

    assertThat(order("checkout.session." + type, SESSION + fields.formatted(status, payment, mode)))
        .returns(state, Order::state);
  }

  @Test
  void aPaidSessionHasItsIntentAsItsPartAndItsOrderFromMetadataAlone() throws Exception {
    String paid =
        SESSION + "'payment_status':'paid','payment_intent':'pi_1','client_reference_id':'user7'";
    List<Order.Part> parts = List.of(new Order.Part("pi_1", 990, "pi_1"));

    assertThat(order("checkout.session.completed", paid + ",'metadata':{'order_id':'A1'}"))
        .isEqualTo(new Order("cs_1", OrderState.SUCCEEDED, 990L, "EUR", "pi_1", "A1", parts));
    assertThat(order("checkout.session.completed", paid).merchantOrder()).isNull();
  }

  @Test
  void aSessionInTheCustomersCurrencyCountsInTheMerchants() throws Exception {
    String converted =
        "'payment_status':'paid','currency_conversion':{'amount_total':1100,'source_currency':'usd'}";

    assertThat(order("checkout.session.completed", SESSION + converted))
        .returns(1100L, Order::amount)
        .returns("USD", Order::currency);
  }

  @ParameterizedTest
  @CsvSource({
    "refund.created, pending, PENDING",
    "refund.updated, requires_action, PENDING",
    "refund.updated, canceled, FAILED",
    "refund.failed, failed, FAILED",
    "charge.refund.updated, succeeded, SUCCEEDED"
  })
  void aRefundsEventIsNoPayment(String type, String status, RefundState state) throws Exception {
    String refund =
        "'id':'re_1','status':'%s','amount':300,'currency':'jpy','payment_intent':'pi_1',"
            + "'metadata':{'refund_id':'R1'}";
    Callback notice = signed(event(type, refund.replace("%s", status), ""), NOW);

    assertThat(webhooks.verify(notice)).isEmpty();
    assertThat(webhooks.verifyRefund(notice))
        .contains(new Refund("re_1", "pi_1", state, 300L, "JPY", "re_1", "R1"));
  }

  @Test
  void aRefundsNumberIsReadFromTheKeyThatTheAccountNames() throws Exception {
    String refund =
        "'id':'re_1','status':'succeeded','amount':300,'currency':'jpy','payment_intent':'pi_1',"
            + "'metadata':{'refund_id':'other','rma':'R1'}";
    StripeWebhooks own =
        webhooks(
            "secret_key: sk_live_1, webhook_secret: [whsec_old, whsec_new], refund_metadata: rma");

    assertThat(own.verifyRefund(signed(event("refund.updated", refund, ""), NOW)))
        .contains(new Refund("re_1", "pi_1", RefundState.SUCCEEDED, 300L, "JPY", "re_1", "R1"));
  }

  @Test
  void otherEventsAndASessionWithNothingToPaySayNothing() throws Exception {
    String free = SESSION + "'status':'complete','payment_status':'no_payment_required'";
    for (String event :
        List.of(
            event("charge.succeeded", PAID_INTENT, ""),
            event("charge.refunded", PAID_INTENT, "'account':'acct_1',"),
            event("checkout.session.completed", free, ""))) {
      assertThat(webhooks.verify(signed(event, NOW))).isEmpty();
      assertThat(webhooks.verifyRefund(signed(event, NOW))).isEmpty();
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "'status':'succeeded','amount':990,'currency':'usd'",
        "'id':'pi_1','status':'settled','amount':990,'currency':'usd'",
        "'id':'pi_1','status':'succeeded','amount':9.9,'currency':'usd'",
        "'id':'pi_1','status':'succeeded','amount':-990,'currency':'usd'",
        "'id':'pi_1','status':'succeeded','amount':990",
        "not JSON"
      })
  void aSuccessThatCannotBeReadIsMalformed(String fields) {
    assertRefused(Kind.MALFORMED, signed(event("payment_intent.succeeded", fields, ""), NOW));
  }

  private Order order(String type, String fields) throws CallbackRefusal {
    return webhooks.verify(signed(event(type, fields, ""), NOW)).orElseThrow();
  }

  private void assertRefused(Kind kind, Callback callback) {
    assertThatThrownBy(() -> webhooks.verify(callback))
        .isInstanceOfSatisfying(
            CallbackRefusal.class, refusal -> assertThat(refusal.kind()).isEqualTo(kind));
  }

  private static StripeWebhooks webhooks(String settings) {
    StripeAccount account = StripeAccountTest.account(settings);
    return new StripeWebhooks(
        account,
        new StripeObjects(account.orderMetadata(), account.refundMetadata()),
        Clock.fixed(Instant.ofEpochSecond(NOW), ZoneOffset.UTC));
  }

  private static String event(String type, String fields, String envelope) {
    return "{%s'type':'%s','data':{'object':{%s}}}"
        .formatted(envelope, type, fields)
        .replace('\'', '"');
  }

  private static Callback signed(String body, long time) {
    return callback("t=" + time + ",v1=" + signature("whsec_new", time, body), body);
  }

  private static Callback callback(String header, String body) {
    return new Callback(Map.of("stripe-signature", header), body.getBytes(UTF_8));
  }

  private static String signature(String secret, long time, String body) {
    return HexFormat.of()
        .formatHex(Digests.hmacSha256(secret.getBytes(UTF_8), (time + "." + body).getBytes(UTF_8)));
  }
}
