package dev.switchback.system.incident;

import static dev.switchback.system.harness.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.switchback.incident.Incident;
import dev.switchback.incident.Incident.Amounts;
import dev.switchback.payment.Payment;
import dev.switchback.sql.Database;
import dev.switchback.system.harness.Answer;
import dev.switchback.system.harness.Http;
import dev.switchback.system.harness.PostgresDatabase;
import dev.switchback.system.harness.Received;
import dev.switchback.system.harness.Reply;
import dev.switchback.system.harness.Stack;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Wechat breaks and recovers. The incident's figures are what its customers saw. */
class OutageCostTest {
  private static final String SETTINGS =
      """
      gateway: {timeout: 20s, workers: 1}
      redis: {timeout: 20s}
      health: {relapse_wait: 1h, max_relapse_wait: 1h}
      payments: {order_field: order, amount_field: amount, currency_field: currency}
      routes: [{match: {path: /payments}, action: pay}]
      """;

  /** Each order has an amount of its own. */
  private record Try(int order, String key, Answer answer) {
    long amount() {
      return 1000L + order;
    }

    boolean isPaid() {
      return answer.status() == 200;
    }
  }

  @AutoClose private final Stack stack = Stack.create(SETTINGS);
  private final List<Try> tries = new ArrayList<>();
  private volatile Reply broken;
  private int orders;

  @Test
  void whenAChannelSaysNotSentNobodyFailsAndWhatMovedIsSaved() {
    start();
    List<Try> during = breakWechat(Reply.status(421));
    Set<String> notSent = new HashSet<>();
    stack.backend().received().stream()
        .filter(request -> request.channel().equals("wechat"))
        .forEach(request -> notSent.add(request.header("Idempotency-Key")));
    restoreWechat();

    Set<String> diverted = diverted();
    List<Try> rerouted =
        during.stream()
            .filter(one -> notSent.contains(one.key()) || diverted.contains(one.key()))
            .toList();
    List<Try> saved = rerouted.stream().filter(Try::isPaid).toList();
    assertThat(during).allMatch(one -> one.isPaid() || one.answer().status() == 402);
    assertThat(notSent).isNotEmpty();
    assertThat(saved.size()).isBetween(notSent.size() + 1, rerouted.size() - 1);
    Incident incident = theIncident();
    assertThat(List.of(incident.failed(), incident.rerouted(), incident.saved()))
        .containsExactly(0L, (long) rerouted.size(), (long) saved.size());
    assertThat(incident.amounts())
        .containsExactly(new Amounts("CNY", 0, sum(rerouted), sum(saved), 0, 0, 0));
  }

  @Test
  void whenAChannelAnswersWithErrorsEachCustomerIsRecoveredLostOrUnknown() {
    stack.configure(PostgresDatabase.fresh().yaml());
    start();
    Instant before = Instant.now().minusMillis(1);
    List<Try> failed =
        breakWechat(Reply.status(500)).stream()
            .filter(one -> one.answer().status() == 500)
            .toList();
    assertThat(failed).hasSizeGreaterThanOrEqualTo(4);

    // All press the button again. One had paid after all, one pays anew, and one gives up.
    failed.forEach(one -> assertThat(send(one.order(), one.key()).status()).isEqualTo(409));
    resolve(failed.get(0), "SUCCEEDED");
    resolve(failed.get(1), "RELEASED");
    assertThat(pay(failed.get(1).order()).isPaid()).isTrue();
    resolve(failed.get(2), "RELEASED");
    eventually(() -> assertThat(theIncident().repeatsStopped()).isEqualTo(failed.size()));
    restoreWechat();

    Set<String> diverted = diverted();
    List<Try> rerouted = tries.stream().filter(one -> diverted.contains(one.key())).toList();
    List<Try> saved = rerouted.stream().filter(Try::isPaid).toList();
    List<Try> unknown = failed.subList(3, failed.size());
    Incident incident = theIncident();
    assertThat(incident.from()).isBetween(before, incident.outAt());
    assertThat(
            List.of(incident.failed(), incident.recovered(), incident.lost(), incident.unknown()))
        .containsExactly((long) failed.size(), 2L, 1L, (long) unknown.size());
    assertThat(incident.rerouted()).isPositive().isEqualTo(rerouted.size());
    assertThat(incident.amounts())
        .containsExactly(
            new Amounts(
                "CNY",
                sum(failed),
                sum(rerouted),
                sum(saved),
                sum(failed.subList(0, 2)),
                failed.get(2).amount(),
                sum(unknown)));
  }

  private void start() {
    stack.backend().answer(this::reply);
    stack.start();
    serve(60);
  }

  private Reply reply(Received request) {
    if (broken != null && request.channel().equals("wechat")) {
      return broken;
    }
    boolean isDeclined = request.text().contains("\"card\":\"empty\"");
    return isDeclined
        ? Reply.status(402)
        : Reply.status(200).header("X-Payment-Status", "SUCCEEDED");
  }

  private List<Try> breakWechat(Reply fault) {
    int first = tries.size();
    stack.backend().clear();
    broken = fault;
    eventually(
        () -> {
          serve(10);
          assertThat(Reports.incidents(stack)).isNotEmpty();
        });
    serve(60);
    return List.copyOf(tries.subList(first, tries.size()));
  }

  private void restoreWechat() {
    broken = null;
    assertThat(stack.cli("restore", "wechat", "--now").exit()).isZero();
    eventually(
        () -> assertThat(pay(++orders).answer().header("X-Payment-Channel")).isEqualTo("wechat"));
    serve(20);
    Try last = tries.get(tries.size() - 1);
    stack.awaitPayment(last.key(), last.isPaid() ? "SUCCEEDED" : "FAILED");
    assertThat(theIncident().ending()).isEqualTo(Incident.Ending.BACK);
  }

  private void serve(int customers) {
    for (int i = 0; i < customers; i++) {
      pay(++orders);
    }
  }

  private Try pay(int order) {
    String key = "key-" + tries.size();
    tries.add(new Try(order, key, send(order, key)));
    return tries.get(tries.size() - 1);
  }

  /** Every seventh customer is declined on their first try. */
  private Answer send(int order, String key) {
    boolean isFirstTry =
        tries.stream().noneMatch(one -> one.order() == order && !one.key().equals(key));
    String body =
        "{\"order\":\"order-%d\",\"amount\":%d,\"currency\":\"CNY\",\"card\":\"%s\"}"
            .formatted(order, 1000 + order, isFirstTry && order % 7 == 0 ? "empty" : "good");
    return Http.post(stack.gateway("/payments"), body, "Idempotency-Key", key);
  }

  private void resolve(Try one, String status) {
    stack.awaitPayment(one.key(), "UNKNOWN");
    JsonNode payment = stack.payment(one.key());
    Answer answer =
        stack.api(
            "POST",
            "/v1/payments/" + payment.path("attempt").asText() + "/resolve",
            "{\"status\":\"%s\",\"reason\":\"asked the bank\"}".formatted(status));
    assertThat(answer.status()).as(answer.text()).isEqualTo(200);
  }

  /** No customer can see whose turn it was, so this is the gateway's word in each record. */
  private Set<String> diverted() {
    try (Database database = new Database(stack.config().database())) {
      Set<String> keys = new HashSet<>();
      database
          .read(sql -> sql.select("SELECT record FROM payments").mapTo(String.class).list())
          .stream()
          .map(Payment::parse)
          .filter(payment -> "wechat".equals(payment.divertedFrom()))
          .forEach(payment -> keys.add(payment.key()));
      return keys;
    }
  }

  private Incident theIncident() {
    List<Incident> incidents = Reports.incidents(stack);
    assertThat(incidents).extracting(Incident::channel).containsExactly("wechat");
    assertThat(incidents.get(0).cause()).isEqualTo(Incident.Cause.LIVE_TRAFFIC);
    return incidents.get(0);
  }

  private static long sum(List<Try> some) {
    return some.stream().mapToLong(Try::amount).sum();
  }
}
