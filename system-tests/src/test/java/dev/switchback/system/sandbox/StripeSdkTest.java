package dev.switchback.system.sandbox;

import static dev.switchback.system.harness.Eventually.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.ZoneOffset.UTC;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.assertj.core.api.Assertions.tuple;

import com.stripe.StripeClient;
import com.stripe.exception.ApiException;
import com.stripe.exception.AuthenticationException;
import com.stripe.exception.CardException;
import com.stripe.exception.IdempotencyException;
import com.stripe.exception.InvalidRequestException;
import com.stripe.exception.RateLimitException;
import com.stripe.exception.SignatureVerificationException;
import com.stripe.exception.StripeException;
import com.stripe.model.BalanceTransaction;
import com.stripe.model.Charge;
import com.stripe.model.Event;
import com.stripe.model.HasId;
import com.stripe.model.PaymentIntent;
import com.stripe.model.Refund;
import com.stripe.model.checkout.Session;
import com.stripe.net.RequestOptions;
import com.stripe.net.Webhook;
import com.stripe.param.BalanceTransactionListParams;
import com.stripe.param.PaymentIntentConfirmParams;
import com.stripe.param.PaymentIntentCreateParams;
import com.stripe.param.PaymentIntentSearchParams;
import com.stripe.param.PayoutCreateParams;
import com.stripe.param.RefundCreateParams;
import com.stripe.param.RefundListParams;
import com.stripe.param.checkout.SessionCreateParams;
import com.stripe.param.checkout.SessionCreateParams.LineItem;
import com.stripe.param.checkout.SessionListParams;
import com.stripe.service.V1Services;
import dev.switchback.harness.Ports;
import dev.switchback.harness.Scratch;
import dev.switchback.harness.Unchecked;
import dev.switchback.sandbox.channel.Fault;
import dev.switchback.sandbox.channel.Order;
import dev.switchback.sandbox.stripe.Stripe;
import dev.switchback.sandbox.web.Listener;
import dev.switchback.system.harness.Backend;
import dev.switchback.system.harness.Http;
import dev.switchback.system.harness.Received;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Stripe's own SDK is the independent check that the simulator speaks its protocol. */
class StripeSdkTest {
  private static final LocalDate DAY = LocalDate.of(2026, 3, 2);

  @AutoClose private static final Scratch SCRATCH = Scratch.create();

  @AutoClose
  private final Stripe stripe =
      new Stripe(SCRATCH.path(), new Listener.Address("127.0.0.1", "127.0.0.1", Ports.free()));

  @AutoClose private final Backend merchant = Backend.start();
  private final V1Services sdk = client(stripe.secretKey());

  @BeforeAll
  static void silenceTheSdk() {
    com.stripe.Stripe.enableTelemetry = false;
  }

  @BeforeEach
  void open() {
    stripe.open();
    stripe.sendWebhooksTo(merchant.url());
  }

  @Test
  void anIntentIsCreatedOnceForAKeyAndAgainWithoutOne() throws StripeException {
    RequestOptions key = RequestOptions.builder().setIdempotencyKey("k1").build();
    PaymentIntent first = sdk.paymentIntents().create(intent("A1").build(), key);
    PaymentIntent again = sdk.paymentIntents().create(intent("A1").build(), key);

    assertThat(again.getId()).startsWith("pi_").isEqualTo(first.getId());
    assertThat(again.getLastResponse().headers().firstValue("Idempotent-Replayed"))
        .hasValue("true");
    assertThatThrownBy(() -> sdk.paymentIntents().create(intent("A2").build(), key))
        .isInstanceOf(IdempotencyException.class);
    assertThat(create("A1").getId()).isNotEqualTo(first.getId());
    assertThat(sdk.paymentIntents().retrieve(first.getId()))
        .returns("requires_payment_method", PaymentIntent::getStatus)
        .returns(1230L, PaymentIntent::getAmount)
        .returns("usd", PaymentIntent::getCurrency)
        .returns(Map.of("order_id", "A1"), PaymentIntent::getMetadata);
    assertThat(stripe.books().orders()).map(stripe::merchantNumber).containsExactly("A1", "A1");
    assertThat(stripe.reads()).isOne();
  }

  @Test
  void aDeclinedIntentStaysPayableAndAPaidOneRefusesCancel() throws StripeException {
    String id = create("A1").getId();

    CardException decline =
        catchThrowableOfType(CardException.class, () -> confirm(id, "pm_card_chargeDeclined"));
    assertThat(decline.getDeclineCode()).isEqualTo("generic_decline");
    assertThat(sdk.paymentIntents().retrieve(id))
        .returns("requires_payment_method", PaymentIntent::getStatus)
        .returns("card_declined", intent -> intent.getLastPaymentError().getCode());

    assertThat(confirm(id, "pm_card_visa"))
        .returns("succeeded", PaymentIntent::getStatus)
        .returns(1230L, PaymentIntent::getAmountReceived);
    var refusal =
        assertInvalid(
            400, "payment_intent_unexpected_state", () -> sdk.paymentIntents().cancel(id));
    assertThat(refusal.getStripeError().getPaymentIntent().getStatus()).isEqualTo("succeeded");
    assertEvents("payment_intent.payment_failed " + id, "payment_intent.succeeded " + id);
  }

  @Test
  void aCancelledIntentCanBeNeitherPaidNorCancelledAgain() throws StripeException {
    String id = create("A1").getId();

    assertThat(sdk.paymentIntents().cancel(id).getStatus()).isEqualTo("canceled");

    assertInvalid(400, "payment_intent_unexpected_state", () -> confirm(id, "pm_card_visa"));
    assertInvalid(400, "payment_intent_unexpected_state", () -> sdk.paymentIntents().cancel(id));
    assertEvents("payment_intent.canceled " + id);
  }

  @Test
  void aSearchPagesThroughAnOrdersIntentsUnlessItLags() throws StripeException {
    List<String> ids = List.of(create("O'Neil").getId(), create("O'Neil").getId());
    create("other");
    var query =
        PaymentIntentSearchParams.builder()
            .setQuery("metadata['order_id']:'O\\'Neil'")
            .setLimit(1L)
            .build();

    stripe.lagSearch(Duration.ofHours(1));
    assertThat(sdk.paymentIntents().search(query).getData()).isEmpty();
    stripe.skewClock(Duration.ofHours(1));
    assertThat(sdk.paymentIntents().search(query).autoPagingIterable())
        .map(PaymentIntent::getId)
        .containsExactlyInAnyOrderElementsOf(ids);
  }

  @Test
  void aSessionHasNoIntentUntilItIsPaidAndThenBothAreAnnounced() throws StripeException {
    Session open = session();
    session();
    assertThat(open)
        .returns("open", Session::getStatus)
        .returns("unpaid", Session::getPaymentStatus)
        .returns(2460L, Session::getAmountTotal)
        .returns("A1", Session::getClientReferenceId)
        .returns(null, Session::getPaymentIntent);
    assertThat(sdk.paymentIntents().list().getData()).isEmpty();

    Http.get(open.getUrl());

    Session paid = sdk.checkout().sessions().retrieve(open.getId());
    String intent = paid.getPaymentIntent();
    assertThat(paid)
        .returns("complete", Session::getStatus)
        .returns("paid", Session::getPaymentStatus);
    assertThat(sdk.paymentIntents().retrieve(intent).getMetadata())
        .isEqualTo(Map.of("order_id", "A1"));
    var byIntent = SessionListParams.builder().setPaymentIntent(intent).build();
    assertThat(sdk.checkout().sessions().list(byIntent).getData())
        .map(Session::getId)
        .containsExactly(open.getId());
    assertInvalid(400, null, () -> sdk.checkout().sessions().expire(open.getId()));
    assertEvents(
        "payment_intent.succeeded " + intent, "checkout.session.completed " + open.getId());
  }

  @Test
  void aSessionsIntentRefusesCancelAndEndsWithTheSession() throws StripeException {
    String id = session().getId();
    stripe.decline(stripe.books().orders().get(0).number());
    String intent = sdk.checkout().sessions().retrieve(id).getPaymentIntent();

    assertThat(assertInvalid(400, null, () -> sdk.paymentIntents().cancel(intent)))
        .hasMessageContaining("Checkout");
    assertThat(sdk.checkout().sessions().expire(id).getStatus()).isEqualTo("expired");

    assertThat(sdk.paymentIntents().retrieve(intent).getStatus()).isEqualTo("canceled");
    assertEvents(
        "payment_intent.payment_failed " + intent,
        "payment_intent.canceled " + intent,
        "checkout.session.expired " + id);
  }

  @Test
  void refundsStayWithinThePaymentAndAHeldOneCanFail() throws StripeException {
    PaymentIntent paid = pay(intent("A1"));
    refund(pay(intent("other")), "R0", 100);
    Refund made = refund(paid, "R1", 200);
    stripe.injectNext(Fault.HOLD_REFUND, 1);
    Refund held = refund(paid, "R2", 1000);

    assertThat(held.getStatus()).isEqualTo("pending");
    assertInvalid(400, null, () -> refund(paid, "R3", 31));
    Order order = stripe.books().orders().get(0);
    stripe
        .books()
        .endRefund(order.number(), order.refunds().get(1).number(), Order.RefundState.CLOSED);

    assertThat(sdk.refunds().retrieve(made.getId()).getPaymentIntent()).isEqualTo(paid.getId());
    assertThat(
            sdk.refunds()
                .list(RefundListParams.builder().setPaymentIntent(paid.getId()).build())
                .getData())
        .extracting(one -> one.getMetadata().get("refund_id"), Refund::getAmount, Refund::getStatus)
        .containsExactly(tuple("R2", 1000L, "failed"), tuple("R1", 200L, "succeeded"));
    assertThat(sdk.balanceTransactions().list().getData())
        .extracting(BalanceTransaction::getType, BalanceTransaction::getAmount)
        .contains(tuple("refund", -1000L), tuple("refund_failure", 1000L));
    eventually(
        () ->
            assertThat(events())
                .contains(
                    "refund.created " + made.getId(),
                    "charge.refunded " + paid.getLatestCharge(),
                    "refund.failed " + held.getId()));
  }

  @Test
  void aDaysBalanceTransactionsComeNewestFirstInPagesOfTen() throws StripeException {
    moveTo(DAY.minusDays(1));
    pay(intent("before"));
    moveTo(DAY.plusDays(1));
    pay(intent("after"));
    moveTo(DAY);
    for (int order = 0; order < 10; order++) {
      pay(intent("A" + order));
    }
    refund(pay(intent("last")), "R1", 200);
    sdk.payouts().create(PayoutCreateParams.builder().setAmount(5000L).setCurrency("usd").build());
    long start = DAY.atStartOfDay(UTC).toEpochSecond();
    var day =
        BalanceTransactionListParams.builder()
            .setCreated(
                BalanceTransactionListParams.Created.builder()
                    .setGte(start)
                    .setLt(start + 86_400)
                    .build())
            .addExpand("data.source")
            .build();

    var page = sdk.balanceTransactions().list(day);
    List<BalanceTransaction> rows = new ArrayList<>();
    page.autoPagingIterable().forEach(rows::add);

    assertThat(page.getData()).hasSize(10);
    assertThat(rows).hasSize(13).map(BalanceTransaction::getId).doesNotHaveDuplicates();
    assertThat(rows.subList(0, 3))
        .extracting(
            BalanceTransaction::getType,
            BalanceTransaction::getAmount,
            BalanceTransaction::getFee,
            BalanceTransaction::getNet)
        .containsExactly(
            tuple("payout", -5000L, 0L, -5000L),
            tuple("refund", -200L, 0L, -200L),
            tuple("charge", 1230L, 66L, 1164L));
    assertThat(((Refund) rows.get(1).getSourceObject()).getMetadata())
        .containsEntry("refund_id", "R1");
    assertThat(((Charge) rows.get(12).getSourceObject()).getMetadata())
        .containsEntry("order_id", "A0");
  }

  @Test
  void theItemizedReportIsInMajorUnitsWhichForYenAreTheMinorOnes() throws StripeException {
    moveTo(DAY);
    PaymentIntent dollars = pay(intent("A1").setDescription("tea, \"green\""));
    refund(dollars, "R1", 200);
    pay(intent("A2").setCurrency("jpy"));
    stripe.payOut(500, "usd");

    assertThat(new String(stripe.statement(DAY), UTF_8).replace('"', '\'').lines())
        .satisfiesExactly(
            header -> assertThat(header).contains("'currency','gross','fee','net'"),
            row ->
                assertThat(row)
                    .contains(
                        "'usd','12.30','0.66','11.64','charge'",
                        "'tea, ''green'''",
                        dollars.getId() + "','A1',''"),
            row -> assertThat(row).contains("'usd','-2.00','0.00','-2.00','refund'", "'A1','R1'"),
            row -> assertThat(row).contains("'jpy','1230','66','1164','charge'"));
    assertThat(new String(stripe.statement(DAY.plusDays(1)), UTF_8)).hasLineCount(1);
  }

  @Test
  void eachErrorBecomesTheSdksExceptionForIt() {
    assertInvalid(404, "resource_missing", () -> sdk.paymentIntents().retrieve("pi_none"));
    assertInvalid(404, "resource_missing", () -> sdk.checkout().sessions().retrieve("cs_none"));
    assertInvalid(404, "resource_missing", () -> sdk.refunds().retrieve("re_none"));
    assertInvalid(
        400,
        "amount_too_small",
        () -> sdk.paymentIntents().create(intent("A1").setAmount(1L).build()));
    assertInvalid(
        400,
        "parameter_missing",
        () -> sdk.paymentIntents().create(intent("A1").setCurrency(null).build()));
    var byOrder = SessionListParams.builder().putExtraParam("client_reference_id", "A1").build();
    assertInvalid(400, "parameter_unknown", () -> sdk.checkout().sessions().list(byOrder));
    assertThatThrownBy(() -> client("sk_test_other").paymentIntents().list())
        .isInstanceOf(AuthenticationException.class);
    stripe.injectNext(Fault.RATE_LIMIT, 1);
    assertThatThrownBy(() -> create("A1")).isInstanceOf(RateLimitException.class);
    stripe.injectNext(Fault.ERROR, 1);
    assertThatThrownBy(() -> create("A1")).isInstanceOf(ApiException.class);
    assertThat(stripe.books().orders()).isEmpty();
  }

  @Test
  void theSdkRefusesAWebhookThatIsBadlySignedOrOld() throws StripeException {
    stripe.injectNext(Fault.BAD_SIGNATURE, 1);
    pay(intent("A1"));
    eventually(() -> assertThat(merchant.received()).hasSize(1));
    stripe.skewClock(Duration.ofMinutes(-6));
    pay(intent("A2"));
    eventually(() -> assertThat(merchant.received()).hasSize(2));

    assertThat(merchant.received())
        .allSatisfy(
            webhook ->
                assertThatThrownBy(() -> verify(webhook))
                    .isInstanceOf(SignatureVerificationException.class));
  }

  @Test
  void theBooksGoByTheDayInUtcWhenBeijingHasTheNext() {
    LocalDate day = LocalDate.parse("2026-03-01");
    moveTo(day);
    stripe.books().create("late", "tea", 1000, "");
    stripe.books().pay("late");

    assertThat(stripe.books().movements(day)).hasSize(1);
    assertThat(stripe.books().movements(day.plusDays(1))).isEmpty();
  }

  private V1Services client(String key) {
    String base = stripe.url();
    return StripeClient.builder()
        .setApiKey(key)
        .setApiBase(base)
        .setConnectBase(base)
        .setFilesBase(base)
        .setMeterEventsBase(base)
        .setMaxNetworkRetries(0)
        .build()
        .v1();
  }

  private static PaymentIntentCreateParams.Builder intent(String order) {
    return PaymentIntentCreateParams.builder()
        .setAmount(1230L)
        .setCurrency("usd")
        .putMetadata("order_id", order);
  }

  private PaymentIntent create(String order) throws StripeException {
    return sdk.paymentIntents().create(intent(order).build());
  }

  private PaymentIntent pay(PaymentIntentCreateParams.Builder intent) throws StripeException {
    return sdk.paymentIntents()
        .create(intent.setConfirm(true).setPaymentMethod("pm_card_visa").build());
  }

  private PaymentIntent confirm(String id, String card) throws StripeException {
    return sdk.paymentIntents()
        .confirm(id, PaymentIntentConfirmParams.builder().setPaymentMethod(card).build());
  }

  private Session session() throws StripeException {
    var price =
        LineItem.PriceData.builder()
            .setCurrency("usd")
            .setUnitAmount(1230L)
            .setProduct("prod_tea")
            .build();
    return sdk.checkout()
        .sessions()
        .create(
            SessionCreateParams.builder()
                .setMode(SessionCreateParams.Mode.PAYMENT)
                .addLineItem(LineItem.builder().setPriceData(price).setQuantity(2L).build())
                .setClientReferenceId("A1")
                .putMetadata("cart", "C7")
                .setPaymentIntentData(
                    SessionCreateParams.PaymentIntentData.builder()
                        .putMetadata("order_id", "A1")
                        .build())
                .build());
  }

  private Refund refund(PaymentIntent paid, String number, long amount) throws StripeException {
    return sdk.refunds()
        .create(
            RefundCreateParams.builder()
                .setPaymentIntent(paid.getId())
                .setAmount(amount)
                .putMetadata("refund_id", number)
                .build());
  }

  private void moveTo(LocalDate day) {
    stripe.skewClock(Duration.between(Instant.now(), day.atTime(23, 0).atZone(UTC)));
  }

  private static InvalidRequestException assertInvalid(
      int status, String code, ThrowingCallable call) {
    InvalidRequestException error = catchThrowableOfType(InvalidRequestException.class, call);
    assertThat(error)
        .returns(status, StripeException::getStatusCode)
        .returns(code, StripeException::getCode);
    return error;
  }

  private Event verify(Received webhook) throws SignatureVerificationException {
    return Webhook.constructEvent(
        webhook.text(), webhook.header("Stripe-Signature"), stripe.webhookSecret());
  }

  /** Each as its type and its object's id. */
  private List<String> events() {
    return merchant.received().stream()
        .map(webhook -> Unchecked.get(() -> verify(webhook)))
        .map(
            event ->
                event.getType()
                    + " "
                    + ((HasId) event.getDataObjectDeserializer().getObject().orElseThrow()).getId())
        .toList();
  }

  private void assertEvents(String... expected) {
    eventually(() -> assertThat(events()).containsExactlyInAnyOrder(expected));
  }
}
