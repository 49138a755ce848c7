package dev.switchback.system.journal;

import static dev.switchback.system.harness.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.switchback.harness.Ports;
import dev.switchback.harness.Scratch;
import dev.switchback.sandbox.Sandbox;
import dev.switchback.sandbox.channel.Fault;
import dev.switchback.sandbox.channel.Notification;
import dev.switchback.sandbox.channel.Order;
import dev.switchback.system.harness.Answer;
import dev.switchback.system.harness.Http;
import dev.switchback.system.harness.Stack;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Payments that the simulated WeChat Pay and Alipay settle, by query, close and callback. */
class ProviderSettlementTest {
  @AutoClose private static final Scratch KEYS = Scratch.create();
  @AutoClose private static final Sandbox SANDBOX = Sandbox.start(KEYS.path(), Ports::free);
  @AutoClose private static final Hook HOOK = new Hook();

  @AutoClose
  private static final Stack STACK =
      Stack.create(SANDBOX.switchbackConfig())
          .configure(StatusService.URLS)
          .configure(HOOK.yaml("orders"))
          .configure(
              "payments: {query_after: [50ms], max_query_wait: 200ms, query_rate: 1000,"
                  + " pending_expiry: 1ms, not_found_grace: 0}")
          .startDaemon();

  private static final Till TILL = new Till(STACK);

  @AfterEach
  void theMerchantsServiceWasNotAsked() {
    assertThat(STACK.backend().received()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"wechat", "alipay"})
  void aChargeWhoseAnswerWasLostIsFoundOnceTheProviderAnswersAgain(String channel) {
    String order = "lost_" + channel;
    String reference = charge(channel, order, 100).transactionId();
    SANDBOX.channel(channel).inject(Fault.ERROR);
    pay(channel, order, "UNKNOWN");
    eventually(
        () -> assertThat(TILL.show(order).path("last_query").asText()).startsWith("the provider"));
    assertThat(TILL.status(order)).isEqualTo("UNKNOWN");

    SANDBOX.channel(channel).heal();

    TILL.awaitStatus(order, "SUCCEEDED");
    assertThat(TILL.show(order).findValuesAsText("reference")).containsExactly(reference);
  }

  @ParameterizedTest
  @CsvSource({"wechat", "alipay"})
  void anAbandonedOrderIsClosedAtTheProviderBeforeItIsFreed(String channel) {
    String order = "abandoned_" + channel;
    SANDBOX.channel(channel).books().create(order, "tea", 100, "");
    SANDBOX.channel(channel).books().scan(order);

    pay(channel, order, "PENDING");

    TILL.awaitStatus(order, "CANCELLED");
    assertThat(SANDBOX.channel(channel).books().get(order).state()).isEqualTo(Order.State.CLOSED);
  }

  @Test
  void notFoundReleasesAtWechatButNotAtAlipayWhereAnUnscannedCodeCanStillBePaid() {
    for (String channel : List.of("wechat", "alipay")) {
      charge(channel, "witness_" + channel, 100);
      pay(channel, "witness_" + channel, "SUCCEEDED");
    }
    SANDBOX.alipay().books().create("unscanned", "tea", 100, "");
    pay("alipay", "unscanned", "UNKNOWN");
    pay("wechat", "never_sent", "UNKNOWN");

    TILL.awaitStatus("never_sent", "RELEASED");
    eventually(
        () -> assertThat(TILL.show("unscanned").path("last_query").asText()).contains("QR code"));
    SANDBOX.alipay().books().pay("unscanned");

    TILL.awaitStatus("unscanned", "SUCCEEDED");
    assertThat(TILL.show("unscanned").has("conflict")).isFalse();
  }

  @Test
  void anotherAmountAtTheProviderIsAConflictAndNoSuccess() {
    charge("wechat", "underpaid", 1);

    pay("wechat", "underpaid", "UNKNOWN");

    HOOK.awaitTries("underpaid", 1);
    assertThat(HOOK.types("underpaid")).containsExactly("payment.conflict");
    assertThat(TILL.show("underpaid").at("/conflict/kind").asText()).isEqualTo("amount_mismatch");
    assertThat(TILL.status("underpaid")).isEqualTo("UNKNOWN");
  }

  @Test
  void answerCallbackQueryAndReportRacingGiveOneTransitionAndOneEvent() {
    List<String> orders = IntStream.range(0, 12).mapToObj(i -> "raced_" + i).toList();
    ExecutorService racers = Executors.newCachedThreadPool();
    for (String order : orders) {
      SANDBOX.wechat().books().create(order, "tea", 100, "");
      String attempt = pay("wechat", order, "UNKNOWN");
      TILL.awaitDrained();
      Notification callback = SANDBOX.wechat().notification(SANDBOX.wechat().books().pay(order));
      Stream.<Runnable>of(
              () -> assertThat(callBack(callback).status()).isBetween(200, 204),
              () -> assertThat(TILL.report("SUCCEEDED", "key", order).status()).isEqualTo(200),
              () -> TILL.answer(attempt, "SUCCEEDED"))
          .map(racer -> CompletableFuture.runAsync(racer, racers))
          .toList()
          .forEach(CompletableFuture::join);
    }
    racers.shutdown();
    TILL.awaitDelivered();

    for (String order : orders) {
      assertThat(TILL.show(order).path("timeline").findValuesAsText("status"))
          .containsOnlyOnce("SUCCEEDED")
          .endsWith("SUCCEEDED");
      assertThat(HOOK.types(order)).containsExactly("payment.succeeded");
    }
  }

  private static Answer callBack(Notification callback) {
    List<String> headers = new ArrayList<>();
    callback.headers().forEach((name, value) -> headers.addAll(List.of(name, value)));
    headers.addAll(List.of("Authorization", "Bearer " + STACK.config().admin().gatewayKey()));
    return Http.send(
        "POST",
        STACK.admin("/internal/callbacks/wechat"),
        callback.body(),
        headers.toArray(String[]::new));
  }

  private static Order charge(String channel, String order, long amount) {
    SANDBOX.channel(channel).books().create(order, "tea", amount, "");
    return SANDBOX.channel(channel).books().pay(order);
  }

  /** Its deadline has passed already. */
  private static String pay(String channel, String order, String state) {
    return TILL.pay(
        order, state, "channel", channel, "order", order, "route", "qr", "timeout_ms", -1);
  }
}
