package dev.switchback.payment.resolver;

import static dev.switchback.payment.PaymentSettings.payments;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.switchback.payment.AttemptKind;
import dev.switchback.payment.Payment;
import dev.switchback.payment.PaymentState;
import dev.switchback.payment.Records;
import dev.switchback.payment.Source;
import dev.switchback.provider.Fault;
import dev.switchback.provider.Order;
import dev.switchback.provider.OrderState;
import dev.switchback.provider.Provider;
import dev.switchback.provider.ProviderException;
import java.lang.reflect.Proxy;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StatusSourcesTest {
  private static final Duration TIMEOUT = Duration.ofSeconds(3);
  private static final Instant DEADLINE = Instant.ofEpochSecond(10);
  private static final Payment PAYMENT = payment("k", "o", "", "wechat");

  private final List<List<Object>> providerCalls = new ArrayList<>();
  private boolean ordersOnlyExpire;

  @ParameterizedTest(name = "{0} with {1} means {2}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          200 | {"status":"PENDING"}                     | PENDING
          200 | {"status":"SUCCEEDED","more":1}          | SUCCEEDED
          202 | {"status":"FAILED"}                      | FAILED
          200 | {"status":"CANCELLED"}                   | CANCELLED
          200 | {"status":"NOT_FOUND"}                   | NOT_FOUND
          404 | {"status":"NOT_FOUND"}                   | NO_PROOF
          302 | {"status":"SUCCEEDED"}                   | NO_PROOF
          500 | {"status":"FAILED"}                      | NO_PROOF
          200 | {"status":"RELEASED"}                    | NO_PROOF
          200 | {"status":"failed"}                      | NO_PROOF
          200 | {"status":null}                          | NO_PROOF
          200 | {"data":{"status":"FAILED"}}             | NO_PROOF
          200 | {"status":"SUCCEEDED","status":"FAILED"} | NO_PROOF
          200 | {"status":"FAILED"}{"status":"PENDING"}  | NO_PROOF
          200 | {"status":"FAILED"                       | NO_PROOF
          200 | FAILED                                   | NO_PROOF
          204 | ''                                       | NO_PROOF
          """)
  void onlyA2xxWithOneAgreedStatusIsProof(int httpStatus, String body, String meaning) {
    assertThat(BackendStatusSource.read("status_url", httpStatus, body.getBytes(UTF_8)).word())
        .isEqualTo(meaning);
  }

  @ParameterizedTest(name = "{0} can be asked about key {1}, order {2}, identity {3}: {4}")
  @CsvSource({
    "/{key},            k,  , shop, true",
    "/{key},             , o, shop, false",
    "/{order},           , o, shop, true",
    "/{order},          k,  , shop, false",
    "/{key}/{order},    k,  , shop, false",
    "/{key},            k, o, café, false",
    "/{identity}/{key}, k, o, café, true"
  })
  void theServiceIsAskedOnlyWhenThePaymentCanBeNamedInFull(
      String path, String key, String order, String identity, boolean asked) {
    Payment payment = payment(key, order, identity, "wechat");
    StatusSource queries = service("status_url", path);
    StatusSource closes = service("cancel_url", path);

    assertThat(queries.canQuery(payment)).isEqualTo(asked);
    assertThat(closes.canClose(payment)).isEqualTo(asked);
    assertThat(queries.canClose(payment)).isFalse();
    assertThat(closes.canQuery(payment)).isFalse();
  }

  @ParameterizedTest(name = "{0} goes by {1}")
  @CsvSource({
    "/{key},              KEY",
    "/{order}?key={key},  KEY",
    "/{identity}/{key},   IDENTITY_AND_KEY",
    "/{identity}/{order}, IDENTITY_AND_ORDER",
    "/{channel}/{order},  ORDER"
  })
  void theServiceIsToldOnlyWhatTheUrlOfThatCallNames(String path, StatusSource.Naming naming) {
    assertThat(service("status_url", path).naming(Source.QUERY)).isEqualTo(naming);
    assertThat(service("cancel_url", path).naming(Source.CLOSE)).isEqualTo(naming);
  }

  @ParameterizedTest(name = "WeChat can be asked about order {0}: {1}")
  @CsvSource({"o, true", ", false"})
  void aProviderIsAskedOnlyByOrder(String order, boolean asked) {
    StatusSource source = wechat(() -> new Order("o", OrderState.PENDING));

    assertThat(source.canQuery(payment("k", order, "", "wechat"))).isEqualTo(asked);
    assertThat(source.canClose(payment("k", order, "", "wechat"))).isEqualTo(asked);
    assertThat(source.naming(Source.QUERY)).isEqualTo(StatusSource.Naming.ORDER_AT_PROVIDER);
  }

  @ParameterizedTest(name = "an order that is {0} means {1}")
  @CsvSource({
    "PENDING,   PENDING",
    "SUCCEEDED, SUCCEEDED",
    "FAILED,    FAILED",
    "CANCELLED, CANCELLED",
    "UNSCANNED, NO_PROOF"
  })
  void aProviderIsBelievedUnlessItsCodeMayStillBeScanned(OrderState state, String meaning) {
    assertThat(wechat(() -> new Order("o", state)).query(PAYMENT).word()).isEqualTo(meaning);
  }

  @ParameterizedTest
  @CsvSource({"NOT_FOUND, false", "EXPIRED, true"})
  void whatAProviderDoesNotFindIsLeftForWitnessesToConfirm(OrderState state, boolean expired) {
    assertThat(wechat(() -> new Order("o", state)).query(PAYMENT))
        .isEqualTo(new StatusAnswer.Missing(expired));
  }

  @Test
  void aProviderThatFailsProvesNothing() {
    StatusSource source =
        wechat(
            () -> {
              throw new ProviderException(Fault.CREDENTIALS, "refused");
            });

    assertThat(source.close(PAYMENT)).isEqualTo(new StatusAnswer.NoProof("the provider: refused"));
  }

  @Test
  void aProviderIsToldTheOrderAndItsDeadlineAndTellsWhatWasPaid() {
    StatusSource source = wechat(() -> new Order("o", OrderState.SUCCEEDED, 990L, "CNY", "wx-1"));

    assertThat(List.of(source.query(PAYMENT), source.close(PAYMENT)))
        .containsOnly(new StatusAnswer.Says(PaymentState.SUCCEEDED, 990L, "CNY", "wx-1"));
    assertThat(providerCalls)
        .containsExactly(
            List.of("query", "o", DEADLINE, TIMEOUT), List.of("close", "o", DEADLINE, TIMEOUT));
  }

  @Test
  void aUrlWithTheReferenceIsAskedOnlyAboutAPaymentThatHasOne() {
    StatusSource source = service("status_url", "/{channel_reference}");

    assertThat(source.canQuery(PAYMENT)).isFalse();
    assertThat(source.canQuery(named(PaymentState.PENDING, null))).isTrue();
  }

  @ParameterizedTest(name = "{0} and {1} at the provider, {2} ms before its expiry: {3}")
  @CsvSource({
    "PENDING, UNSCANNED, 1, NO_PROOF",
    "PENDING, UNSCANNED, 0, EXPIRED",
    "PENDING, EXPIRED,   1, NO_PROOF",
    "PENDING, NOT_FOUND, 1, MISSING",
    "UNKNOWN, NOT_FOUND, 0, MISSING",
    "PENDING, PENDING,   0, PENDING"
  })
  void aPaymentsOwnExpiryDecidesWhetherAnUnopenedOrderCanStillBePaid(
      PaymentState state, OrderState found, long leftMs, String meaning) {
    Payment payment = named(state, DEADLINE.toEpochMilli() + leftMs);

    StatusAnswer answer = wechat(() -> new Order("P1", found)).query(payment);

    assertThat(answer).hasSameClassAs(FakeSource.answer(meaning));
    assertThat(answer.equals(new StatusAnswer.Missing(true))).isEqualTo(meaning.equals("EXPIRED"));
    assertThat(providerCalls.get(0)).startsWith("query", "P1");
  }

  @ParameterizedTest(name = "{1} where orders only expire is {0}, {2} ms before its expiry: {3}")
  @CsvSource({
    "true,  UNCLOSABLE, 1, UNCLOSABLE",
    "true,  UNCLOSABLE,  , UNCLOSABLE",
    "true,  UNCLOSABLE, 0, CANCELLED",
    "true,  PENDING,    0, CANCELLED",
    "true,  CANCELLED,  1, PENDING",
    "true,  CANCELLED,   , CANCELLED",
    "true,  SUCCEEDED,  0, SUCCEEDED",
    "false, UNCLOSABLE, 0, UNCLOSABLE",
    "false, CANCELLED,  1, CANCELLED"
  })
  void aPaymentsOwnExpiryEndsAnOpenOrderOnlyWhereNothingElseCan(
      boolean onlyExpire, OrderState found, Long leftMs, String meaning) {
    ordersOnlyExpire = onlyExpire;
    Payment payment =
        named(PaymentState.PENDING, leftMs == null ? null : DEADLINE.toEpochMilli() + leftMs);

    StatusAnswer answer = wechat(() -> new Order("P1", found)).close(payment);

    assertThat(answer).isEqualTo(FakeSource.answer(meaning));
  }

  private static Payment named(PaymentState state, Long expiresMs) {
    return Records.payment("o", state, "channel_reference", "P1", "expires_ms", expiresMs);
  }

  private static StatusSource service(String setting, String path) {
    return new BackendStatusSource(
        payments(
            "order_field: order, identity_header: X-Shop, %s: 'http://127.0.0.1%s'"
                .formatted(setting, path)),
        AttemptKind.PAYMENT);
  }

  private StatusSource wechat(Callable<Order> answer) {
    Object provider =
        Proxy.newProxyInstance(
            Provider.class.getClassLoader(),
            new Class<?>[] {Provider.class},
            (self, method, arguments) -> {
              if (method.getName().equals("ordersOnlyExpire")) {
                return ordersOnlyExpire;
              }
              providerCalls.add(
                  List.of(method.getName(), arguments[0], arguments[1], arguments[2]));
              return answer.call();
            });
    return new ProviderStatusSource(
        (Provider) provider, TIMEOUT, Clock.fixed(DEADLINE, ZoneOffset.UTC));
  }

  private static Payment payment(String key, String order, String identity, String channel) {
    long deadlineMs = DEADLINE.toEpochMilli();
    return new Payment(
        "a",
        2,
        identity,
        key,
        order,
        null,
        "route",
        channel,
        null,
        new Payment.Choice(false, null, null),
        PaymentState.UNKNOWN,
        null,
        null,
        null,
        0,
        0,
        deadlineMs,
        null,
        null,
        false,
        false,
        null,
        null,
        "{}");
  }
}
