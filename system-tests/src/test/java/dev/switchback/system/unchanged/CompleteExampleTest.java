package dev.switchback.system.unchanged;

import static dev.switchback.system.harness.Eventually.eventually;
import static dev.switchback.system.sandbox.CashierClient.ALIPAY;
import static dev.switchback.system.sandbox.CashierClient.CARD;
import static dev.switchback.system.sandbox.CashierClient.WECHAT;
import static dev.switchback.system.sandbox.CashierClient.code;
import static dev.switchback.system.sandbox.CashierClient.data;
import static dev.switchback.system.unchanged.Installation.assertRefused;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.switchback.harness.Program;
import dev.switchback.sandbox.Sandbox;
import dev.switchback.sandbox.cashier.Cashier;
import dev.switchback.sandbox.cashier.Encoding;
import dev.switchback.sandbox.channel.Channel;
import dev.switchback.sandbox.channel.Days;
import dev.switchback.sandbox.channel.Fault;
import dev.switchback.sandbox.channel.Order;
import dev.switchback.system.harness.Answer;
import dev.switchback.system.harness.Checkout;
import dev.switchback.system.harness.Http;
import dev.switchback.system.harness.Stack;
import dev.switchback.system.sandbox.CashierClient;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What docs/integration.md says of its complete configuration. */
class CompleteExampleTest {
  @AutoClose private static final Installation SITE = new Installation();
  private static final Stack STACK = SITE.stack;
  private static final Sandbox SANDBOX = SITE.sandbox;
  private static final CashierClient CLIENT = SITE.client;

  @AfterEach
  void nobodyPaidTwiceAndNobodyIsPaged() {
    SANDBOX.channels().forEach(Channel::heal);
    SANDBOX.cashier().service().sendCallbacksTo("");
    SITE.restoreChannels();
    SITE.assertNoSecondChargeAndNoConflict();
  }

  @Test
  void theManualShowsTheFileThatTheSandboxWrites() throws IOException {
    try (InputStream template = Sandbox.class.getResourceAsStream("cashier.yml")) {
      assertThat(Files.readString(Checkout.root().resolve("docs/integration.md")))
          .contains("```yaml\n" + new String(template.readAllBytes(), UTF_8) + "```");
    }
    assertThat(STACK.cli("check").exit()).isZero();
  }

  @ParameterizedTest
  @EnumSource
  void aRefreshedPageGetsTheSameCode(Encoding format) {
    CashierClient client = new CashierClient(CLIENT.url(), format);
    Answer first = client.pay(format.name(), WECHAT);

    assertThat(data(first, "payData")).startsWith(SANDBOX.wechat().url());
    assertThat(client.pay(format.name(), WECHAT).text()).isEqualTo(first.text());
  }

  @Test
  void anotherCardIsPaidAfterADeclineOrABadRequest() {
    assertThat(code(CLIENT.payByCard("declined", "declined"))).isEqualTo(Cashier.DECLINED);
    assertThat(code(CLIENT.create("declined", Map.of("wayCode", CARD))))
        .isEqualTo(Cashier.BAD_REQUEST);

    Answer paid = CLIENT.payByCard("declined", "visa");

    assertThat(data(paid, "orderState")).isEqualTo("2");
    assertThat(CLIENT.payByCard("declined", "visa").text()).isEqualTo(paid.text());
    assertRefused(CLIENT.payByCard("declined", "amex"), "SUCCEEDED");
    assertThat(SANDBOX.charges("declined")).isOne();
  }

  @Test
  void aChangeOfWalletClosesTheFirstCodeAndGivesTheSecond() {
    String first = data(CLIENT.pay("changed", WECHAT), "payData");

    String second = data(CLIENT.pay("changed", ALIPAY), "payData");

    assertThat(second).startsWith(SANDBOX.alipay().url());
    assertThat(Http.get(first).json().path("code").asText()).isEqualTo("CLOSED");
    assertThat(Http.get(second).json().path("status").asText()).isEqualTo("SUCCEEDED");
  }

  @Test
  void aChangeOfWalletIsRefusedIfTheFirstCodeWasPaid() {
    Http.get(data(CLIENT.pay("paid-first", WECHAT), "payData"));

    assertRefused(CLIENT.pay("paid-first", ALIPAY), "SUCCEEDED");
  }

  @Test
  void aChangeOfWalletWaitsUntilTheFirstWalletConfirmsTheClose() {
    CLIENT.pay("unconfirmed", WECHAT);
    SANDBOX.wechat().inject(Fault.ERROR);
    assertRefused(CLIENT.pay("unconfirmed", CARD), "PENDING");

    SANDBOX.wechat().heal();

    eventually(
        () -> assertThat(data(CLIENT.pay("unconfirmed", CARD), "orderState")).isEqualTo("2"));
  }

  @Test
  void anAlipayCodeCanBeClosedOnlyOnceItIsScanned() {
    Answer first = CLIENT.pay("unscanned", ALIPAY);
    assertRefused(CLIENT.pay("unscanned", WECHAT), "PENDING");
    assertThat(CLIENT.pay("unscanned", ALIPAY).text()).isEqualTo(first.text());

    SANDBOX.alipay().books().scan(data(first, "payOrderId"));

    eventually(
        () -> assertThat(data(CLIENT.pay("unscanned", WECHAT), "ifCode")).isEqualTo("wechat"));
    assertThat(Http.get(data(first, "payData")).json().path("code").asText()).isEqualTo("CLOSED");
  }

  @Test
  void aCardFailsOverWhileItsChannelRefusesConnections() {
    SANDBOX.bank().inject(Fault.REFUSE);
    CashierClient direct = new CashierClient(SANDBOX.cashier().urlFor(SANDBOX.bank()));
    // Until the cashier has dropped its idle connections, it cannot know that nothing was sent.
    eventually(() -> assertThat(code(direct.pay("probe", CARD))).isEqualTo(Cashier.UNREACHABLE));

    for (int order = 0; order < 4; order++) {
      Answer answer = CLIENT.pay("moved-" + order, CARD);
      assertThat(data(answer, "ifCode")).as("%s", answer).isEqualTo("aggregator");
      assertThat(SANDBOX.charges("moved-" + order)).isOne();
    }
    assertThat(List.of(0, 1, 2, 3))
        .anySatisfy(
            order -> {
              STACK.awaitPayment("moved-" + order, "SUCCEEDED");
              assertThat(STACK.cli("payment", "show", "moved-" + order).out()).contains("bank");
            });
  }

  @Test
  void anOperatorFreesALockedOrderThatWasNeverCharged() {
    SANDBOX.bank().inject(Fault.ERROR);
    SANDBOX.cashier().aggregator().inject(Fault.ERROR);
    assertThat(code(CLIENT.pay("locked", CARD))).isEqualTo(Cashier.SYSTEM_ERROR);
    SANDBOX.channels().forEach(Channel::heal);
    assertRefused(CLIENT.pay("locked", CARD), "UNKNOWN");
    STACK.awaitPayment("locked", "UNKNOWN");

    Program.Result resolved =
        STACK.cli(
            "payment", "resolve", "locked", "--status", "RELEASED", "--reason", "not at the bank");

    assertThat(resolved.exit()).as("%s", resolved).isZero();
    assertThat(data(CLIENT.pay("locked", CARD), "orderState")).isEqualTo("2");
  }

  @Test
  void aLostCodeCanBeClosedOnceItsNumberIsReported() {
    SANDBOX.wechat().inject(Fault.CHARGE_AND_DROP);
    assertThat(code(CLIENT.pay("lost", WECHAT))).isEqualTo(Cashier.SYSTEM_ERROR);
    assertRefused(CLIENT.pay("lost", CARD), "UNKNOWN");
    String number = data(CLIENT.query("lost"), "payOrderId");

    STACK.api(
        "POST",
        "/v1/payments/report",
        """
        {"order": "lost", "channel": "wechat", "status": "PENDING", "channel_reference": "%s"}
        """
            .formatted(number));

    assertThat(data(CLIENT.pay("lost", CARD), "orderState")).isEqualTo("2");
    assertThat(SANDBOX.wechat().books().get(number).isOpen()).isFalse();
  }

  @Test
  void aCallbackToTheGatewayFindsItsPaymentByTheCashiersNumber() {
    SANDBOX.cashier().service().sendCallbacksTo(STACK.gateway("/_switchback/callbacks/"));
    for (Map.Entry<String, String> wallet : Map.of(WECHAT, "wechat", ALIPAY, "alipay").entrySet()) {
      String order = "called-" + wallet.getValue();
      String number = data(CLIENT.pay(order, wallet.getKey()), "payOrderId");
      // Queries fail, so only the callback can settle it.
      SANDBOX.channel(wallet.getValue()).inject(Fault.ERROR);
      SANDBOX.channel(wallet.getValue()).books().pay(number);

      STACK.awaitPayment(order, "SUCCEEDED");
    }
  }

  @Test
  void aRefundIsMadeOnceAndNeverAboveThePaymentOnAChannelThatChecksNeither() {
    CLIENT.pay("returned", CARD);

    Answer first = CLIENT.refund("returned", "back-1", 1000);

    assertThat(data(first, "state")).as("%s", first).isEqualTo("2");
    assertThat(CLIENT.refund("returned", "back-1", 1000).text()).isEqualTo(first.text());
    assertThat(data(CLIENT.refund("returned", "back-2", 251), "reason"))
        .isEqualTo("refund_exceeds_payment");
    assertThat(data(CLIENT.refund("returned", "back-3", 250), "state")).isEqualTo("2");
    assertThat(refunded("returned")).containsExactly(1000L, 250L);
  }

  @Test
  void aRefundWhoseAnswerWasLostIsNotMadeAgainAndHoldsItsAmount() {
    Channel bank = SANDBOX.channel(data(CLIENT.pay("dropped", CARD), "ifCode"));
    bank.injectNext(Fault.CHARGE_AND_DROP, 1);
    assertThat(code(CLIENT.refund("dropped", "lost-1", 1000))).isEqualTo(Cashier.SYSTEM_ERROR);

    Answer again = CLIENT.refund("dropped", "lost-1", 1000);

    assertThat(code(again)).isEqualTo(Customer.REFUSAL);
    assertThat(data(again, "state")).isEqualTo("UNKNOWN");
    assertThat(data(CLIENT.refund("dropped", "lost-2", 1000), "reason"))
        .isEqualTo("refund_exceeds_payment");
    assertThat(refunded("dropped")).containsExactly(1000L);
  }

  @Test
  void aCodeThatWasJustPaidCanBeRefundedAndAnUnpaidOneCannot() {
    String code = data(CLIENT.pay("fresh", WECHAT), "payData");
    assertThat(data(CLIENT.refund("fresh", "fresh-1", 300), "reason")).isEqualTo("order_not_paid");

    Http.get(code);

    assertThat(data(CLIENT.refund("fresh", "fresh-1", 300), "state")).isEqualTo("2");
  }

  private static List<Long> refunded(String order) {
    return SANDBOX.refunds().stream()
        .filter(refund -> refund.order().equals(order))
        .map(Sandbox.MadeRefund::amount)
        .toList();
  }

  @Test
  void theDaysStatementsMatch() throws IOException {
    Http.get(data(CLIENT.pay("billed-wechat", WECHAT), "payData"));
    Http.get(data(CLIENT.pay("billed-alipay", ALIPAY), "payData"));
    eventually(
        () -> {
          CLIENT.pay("billed-" + System.nanoTime(), CARD);
          assertThat(SANDBOX.channels()).noneMatch(one -> one.books().charges().isEmpty());
        });

    for (Channel channel : SANDBOX.channels()) {
      List<Order> charges = channel.books().charges();
      charges.forEach(charge -> STACK.awaitPayment(SANDBOX.merchantOrder(charge), "SUCCEEDED"));
      LocalDate day = Days.of(charges.get(0).time());
      Path bill = Files.write(STACK.dir().resolve("bill"), channel.statement(day));

      Program.Result result =
          STACK.cli(
              "reconcile",
              "--channel",
              channel.name(),
              "--date",
              day.toString(),
              "--file",
              bill.toString(),
              "--json");

      assertThat(result.json().path("status").asText()).as("%s", result).isEqualTo("MATCHED");
    }
  }
}
