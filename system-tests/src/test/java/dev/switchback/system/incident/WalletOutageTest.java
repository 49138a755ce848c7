package dev.switchback.system.incident;

import static dev.switchback.system.harness.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.switchback.incident.Incident;
import dev.switchback.incident.Incident.Amounts;
import dev.switchback.incident.Incident.Cause;
import dev.switchback.incident.Incident.Ending;
import dev.switchback.system.harness.Answer;
import dev.switchback.system.harness.Http;
import dev.switchback.system.harness.PostgresDatabase;
import dev.switchback.system.harness.Received;
import dev.switchback.system.harness.Reply;
import dev.switchback.system.harness.Stack;
import dev.switchback.tally.Sum;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/**
 * A service that answers everything with 200 and a code. No probe fails, and each order is 1.00
 * CNY.
 */
class WalletOutageTest {
  private static final String SETTINGS =
      """
      gateway: {timeout: 20s, workers: 1}
      redis: {timeout: 20s}
      payments: {order_field: order, amount_field: amount, currency_field: currency}
      outcomes:
        - {match: {status: 200, fields: {code: BROKEN}}, health: failure, payment: FAILED}
        - {match: {status: 200, fields: {code: PAID}}, payment: SUCCEEDED}
      routes:
        - {name: wallet, match: {path: /wallet}, action: pay, channels: [wechat]}
        - {name: hasty, match: {path: /hasty}, action: pay, channels: [wechat], timeout: 1s}
        - {name: either, match: {path: /either}, action: pay, channels: [wechat, alipay], timeout: 2s}
        - {name: cards, match: {path: /cards}, action: pay, channels: [alipay, bank]}
        - {name: transfers, match: {path: /transfers}, action: pay, channels: [bank]}
      """;
  private static final Reply PAID = Reply.json(200, "{\"code\":\"PAID\"}");
  private static final Reply BROKEN = Reply.json(200, "{\"code\":\"BROKEN\"}");
  private static final List<String> YUAN = List.of("CNY", "cny", "156", "RMB");

  @AutoClose private final Stack stack = Stack.create(SETTINGS);
  private int orders;
  private long failures;

  @Test
  void aWalletsOnlyChannelFailsWithoutEverLeavingTheRotation() {
    stack.configure(PostgresDatabase.fresh().yaml()).start();
    breakWhere(request -> true, BROKEN);
    payUntil("/wallet", incident -> assertThat(incident.ending()).isEqualTo(Ending.ONGOING));

    stack.backend().answer(request -> PAID);
    assertThat(pay("/wallet", 1).text()).contains("PAID");
    payUntil("/wallet", incident -> assertThat(incident.ending()).isEqualTo(Ending.BACK));

    assertThat(theIncident())
        .extracting(Incident::channel, Incident::cause, Incident::reason, Incident::failed)
        .containsExactly("wechat", Cause.ROUTE_FAILING, "wallet", failures);
    assertThat(theIncident().amounts())
        .containsExactly(new Amounts("CNY", 100 * failures, 0, 0, 100, 100 * (failures - 1), 0));
  }

  @Test
  void aWalletThatHangsLeavesItsOrdersUnknown() {
    stack.start();
    breakWhere(request -> true, Reply.hang());
    payUntil("/hasty", incident -> assertThat(incident.cause()).isEqualTo(Cause.ROUTE_FAILING));

    eventually(
        () ->
            assertThat(theIncident())
                .extracting(Incident::failed, Incident::unknown, Incident::lost)
                .containsExactly(failures, failures, 0L));
  }

  @Test
  void aChannelThatHangsIsEjectedAndItsIncidentHoldsEveryPaymentThatWentIntoTheHang() {
    stack.start();
    breakWhere(request -> request.channel().equals("wechat"), Reply.hang());
    eventually(
        Duration.ofMinutes(2),
        () -> {
          for (int i = 0; i < 10; i++) {
            pay("/either", ++orders);
          }
          assertThat(theIncident().saved()).isPositive();
        });

    eventually(
        () ->
            assertThat(theIncident())
                .extracting(Incident::channel, Incident::cause, Incident::failed, Incident::unknown)
                .containsExactly("wechat", Cause.LIVE_TRAFFIC, failures, failures));
  }

  @Test
  void aChannelThatFailsOnOneRouteIsKeptOffIt() {
    stack.start();
    breakWhere(it -> it.channel().equals("bank") && it.target().equals("/cards"), BROKEN);
    eventually(
        () -> {
          for (int i = 0; i < 12; i++) {
            pay(i % 3 == 0 ? "/cards" : "/transfers", ++orders);
          }
          assertThat(theIncident().saved()).isPositive();
        });

    eventually(
        () ->
            assertThat(theIncident())
                .extracting(Incident::channel, Incident::cause, Incident::reason, Incident::lost)
                .containsExactly("bank", Cause.SUSPENDED, "cards", failures));
  }

  @Test
  void anOperatorsDegradeDivertsCardsAndTurnsAwayWhatHasNoOtherChannel() {
    stack.start().backend().answer(request -> PAID);
    assertThat(stack.cli("degrade", "bank", "--reason", "asked to", "--force").exit()).isZero();
    eventually(() -> assertThat(pay("/transfers", ++orders).status()).isEqualTo(503));

    for (int i = 0; i < 20; i++) {
      assertThat(pay("/cards", ++orders).header("X-Payment-Channel")).isEqualTo("alipay");
      assertThat(pay("/transfers", 1000 + i / 2).status()).isEqualTo(503);
    }

    // Bank's weight is 20 to Alipay's 30. One more was turned away while we waited.
    eventually(
        () -> {
          Incident incident = theIncident();
          assertThat(incident.cause()).isEqualTo(Cause.OPERATOR);
          assertThat(incident.amounts()).containsExactly(new Amounts("CNY", 0, 800, 800, 0, 0, 0));
          assertThat(incident.turnedAway()).isEqualTo(11);
          assertThat(incident.turnedAwayAmounts()).containsExactly(new Sum.Amount("CNY", 11, 1100));
        });
  }

  @Test
  void amountsThatOnlyAVerifiedSuccessTellsAreSaved() {
    stack.start().backend().answer(request -> PAID);
    assertThat(stack.cli("degrade", "bank", "--reason", "asked to", "--force").exit()).isZero();
    eventually(() -> assertThat(pay("/transfers", ++orders).status()).isEqualTo(503));
    stack.backend().answer(request -> Reply.status(200).header("X-Payment-Status", "PENDING"));

    for (int i = 0; i < 5; i++) {
      Http.post(stack.gateway("/cards"), "{\"order\":\"bare-%d\"}".formatted(i));
      String news =
          """
          {"order":"bare-%d","channel":"alipay","status":"SUCCEEDED","amount":700,"currency":"JPY"}
          """;
      assertThat(stack.api("POST", "/v1/payments/report", news.formatted(i)).status())
          .isEqualTo(200);
    }

    assertThat(theIncident().amounts()).containsExactly(new Amounts("JPY", 0, 1400, 1400, 0, 0, 0));
  }

  private void breakWhere(Predicate<Received> isBroken, Reply fault) {
    stack.backend().answer(request -> isBroken.test(request) ? fault : PAID);
  }

  private void payUntil(String path, Consumer<Incident> check) {
    eventually(
        () -> {
          pay(path, ++orders);
          check.accept(theIncident());
        });
  }

  private Answer pay(String path, int order) {
    String body =
        "{\"order\":\"order-%d\",\"amount\":100,\"currency\":\"%s\"}"
            .formatted(order, YUAN.get(order % YUAN.size()));
    Answer answer = Http.post(stack.gateway(path), body);
    failures += answer.text().contains("PAID") ? 0 : 1;
    return answer;
  }

  private Incident theIncident() {
    List<Incident> incidents = Reports.incidents(stack);
    assertThat(incidents).hasSize(1);
    return incidents.get(0);
  }
}
