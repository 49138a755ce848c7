package dev.switchback.system.sandbox;

import static dev.switchback.system.harness.Eventually.eventually;
import static dev.switchback.system.sandbox.CashierClient.ALIPAY;
import static dev.switchback.system.sandbox.CashierClient.CARD;
import static dev.switchback.system.sandbox.CashierClient.WECHAT;
import static dev.switchback.system.sandbox.CashierClient.code;
import static dev.switchback.system.sandbox.CashierClient.data;
import static org.assertj.core.api.Assertions.assertThat;

import dev.switchback.harness.Ports;
import dev.switchback.harness.Scratch;
import dev.switchback.sandbox.Sandbox;
import dev.switchback.sandbox.cashier.Cashier;
import dev.switchback.sandbox.cashier.Encoding;
import dev.switchback.sandbox.channel.Channel;
import dev.switchback.sandbox.channel.Fault;
import dev.switchback.system.harness.Answer;
import dev.switchback.system.harness.Http;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** The service that nobody changes, with no Switchback in front of it. */
class CashierTest {
  @AutoClose private static final Scratch SCRATCH = Scratch.create();

  @AutoClose
  private static final Sandbox SANDBOX = Sandbox.startWithCashier(SCRATCH.path(), Ports::free);

  private final CashierClient usual = new CashierClient(SANDBOX.cashier().url());
  private final CashierClient forBank = new CashierClient(SANDBOX.cashier().urlFor(SANDBOX.bank()));

  @AfterEach
  void heal() {
    SANDBOX.channels().forEach(Channel::heal);
  }

  @Test
  void aRetryIsChargedAgainAndTheAuditSeesItOnOneChannelAndOnTwo() {
    usual.pay("once", CARD);
    List<Answer> across = List.of(usual.pay("across", CARD), usual.pay("across", CARD));
    List<Answer> within = List.of(forBank.pay("within", CARD), forBank.pay("within", CARD));

    assertThat(across)
        .map(one -> data(one, "ifCode"))
        .containsExactlyInAnyOrder("bank", "aggregator");
    assertThat(within).map(one -> data(one, "ifCode")).containsOnly("bank");
    assertThat(SANDBOX.bank().books().find("within")).isEmpty();
    assertThat(Http.get(SANDBOX.controlUrl() + "/audit").json().path("orders_charged_twice"))
        .map(order -> order.asText())
        .containsExactlyInAnyOrder("across", "within");
  }

  @ParameterizedTest
  @CsvSource({
    "RATE_LIMIT, 3001, 6",
    "WRONG_CREDENTIALS, 3001, 6",
    "ERROR, 500, 0",
    "ERROR_IN_200, 500, 0",
    "CHARGE_AND_DROP, 500, 2"
  })
  void aFailureIsA200WithoutTheAttemptsNumberWhichOnlyAQueryGives(
      Fault fault, int code, String state) {
    SANDBOX.bank().injectNext(fault, 1);

    Answer answer = forBank.pay(fault.name(), CARD);

    assertThat(answer.status()).isEqualTo(200);
    assertThat(code(answer)).isEqualTo(code);
    assertThat(answer.json().path("data").isNull()).isTrue();
    assertThat(data(usual.query(fault.name()), "orderState")).isEqualTo(state);
  }

  @ParameterizedTest
  @EnumSource
  void theSignatureHoldsInEveryFormat(Encoding format) {
    Answer answer = new CashierClient(usual.url(), format).pay(format.name(), CARD);

    assertThat(data(answer, "orderState")).as("%s", answer).isEqualTo("2");
  }

  @Test
  void aDeclineAndABadRequestHaveCodesOfTheirOwn() {
    assertThat(code(usual.payByCard("declined", "declined"))).isEqualTo(Cashier.DECLINED);
    int known = SANDBOX.wechat().books().orders().size();

    Map.of("sign", "0", "amount", "1.5", "wayCode", "CASH", "mchOrderNo", "")
        .forEach(
            (name, value) -> {
              Map<String, String> fields = new HashMap<>(Map.of("wayCode", WECHAT));
              fields.put(name, value);
              Answer answer = usual.create("bad", fields);
              assertThat(answer.status()).isEqualTo(200);
              assertThat(code(answer)).isEqualTo(Cashier.BAD_REQUEST);
              assertThat(answer.json().path("msg").asText()).startsWith(name);
            });
    for (String type : List.of("application/x-www-form-urlencoded", "text/xml")) {
      Answer answer = Http.post(usual.url() + "/api/pay/unifiedOrder", "a=%", "Content-Type", type);
      assertThat(code(answer)).isEqualTo(Cashier.BAD_REQUEST);
    }
    assertThat(SANDBOX.wechat().books().orders()).hasSize(known);
  }

  @ParameterizedTest
  @CsvSource({WECHAT + ", wechat", ALIPAY + ", alipay"})
  void aCodeIsPayingUntilItsCallbackComes(String way, String name) {
    Channel wallet = SANDBOX.channel(name);
    String qrCode = data(usual.pay(way, way), "payData");
    assertThat(data(usual.query(way), "orderState")).isEqualTo("1");

    Http.get(qrCode);

    eventually(() -> assertThat(wallet.callbacks().acknowledged()).isOne());
    wallet.inject(Fault.ERROR);
    assertThat(data(usual.query(way), "orderState")).isEqualTo("2");
  }

  @Test
  void aRepeatedRefundIsMadeAgainUnderANewNumberEvenOnAChannelThatChecks() {
    // With no callback: another test counts them.
    SANDBOX.wechat().inject(Fault.LOSE_CALLBACK);
    Http.get(data(usual.pay("returned", WECHAT), "payData"));

    Answer first = usual.refund("returned", "back-1", 500);
    Answer second = usual.refund("returned", "back-1", 500);

    assertThat(List.of(first, second)).map(one -> data(one, "state")).containsOnly("2");
    assertThat(data(first, "refundOrderId")).isNotEqualTo(data(second, "refundOrderId"));
    assertThat(SANDBOX.wechat().books().findByRefund(data(first, "refundOrderId"))).isPresent();
    assertThat(SANDBOX.refundedTwice()).containsExactly("back-1");
    assertThat(code(usual.refund("returned", "back-2", 251))).isEqualTo(Cashier.DECLINED);
    assertThat(code(usual.refund("never-paid", "back-3", 1))).isEqualTo(Cashier.BAD_REQUEST);
  }

  @ParameterizedTest
  @CsvSource({"RATE_LIMIT, 3001, 0", "ERROR, 500, 0", "CHARGE_AND_DROP, 500, 300"})
  void aRefundsFailureIsA200WithoutItsNumber(Fault fault, int code, long refunded) {
    String order = "back-" + fault;
    String number = data(forBank.pay(order, CARD), "payOrderId");
    // For every call: the payment's callback may still make the cashier ask the bank.
    SANDBOX.bank().inject(fault);

    Answer answer = usual.refund(order, order, 300);

    assertThat(code(answer)).isEqualTo(code);
    assertThat(answer.json().path("data").isNull()).isTrue();
    assertThat(SANDBOX.bank().books().get(number).refunded()).isEqualTo(refunded);
  }
}
