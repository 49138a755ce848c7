package dev.switchback.system.grafana;

import static dev.switchback.system.harness.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.switchback.harness.Unchecked;
import dev.switchback.json.Json;
import dev.switchback.system.harness.Answer;
import dev.switchback.system.harness.Http;
import dev.switchback.system.harness.Link;
import dev.switchback.system.harness.PostgresDatabase;
import dev.switchback.system.harness.Received;
import dev.switchback.system.harness.RefundDesk;
import dev.switchback.system.harness.Reply;
import dev.switchback.system.harness.Stack;
import dev.switchback.system.health.Providers;
import java.net.URI;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;

/** Two gateways and two daemons, and a morning in which one of everything happens. */
final class Shop implements AutoCloseable {
  private static final String SETTINGS =
      """
      channels:
        bank: {statement: {format: csv}}
        spare: {priority: 9}
      routes:
        - {name: wallet, match: {path: /wechat}, action: pay, channels: [wechat]}
        - {name: cards, match: {path: /cards}, action: pay, channels: [alipay, spare]}
        - {name: transfers, match: {path: /bank}, action: pay, channels: [bank]}
        - {name: refunds, match: {path: /refunds}, action: refund}
        - {name: others, action: pass}
      payments: {order_field: order, amount_field: amount}
      refunds: {id_field: number}
      outbox: {retry_after: [1h], webhooks: {books: {url: "$BACKEND/events", secret: whsec_%s}}}
      """
          .formatted("A".repeat(32));

  final Providers providers = new Providers();
  final Stack leader;
  final Stack secondGateway;
  final Stack follower;
  private final Link toRedis;
  private final Link toDatabase;
  private final CountDownLatch slowAnswer = new CountDownLatch(1);

  Shop() {
    PostgresDatabase database = PostgresDatabase.fresh();
    int databasePort = URI.create(database.url().substring("jdbc:".length())).getPort();
    leader = Stack.create(providers.config()).configure(SETTINGS).configure(database.yaml());
    toRedis = Link.to(leader.redis().port());
    toDatabase = Link.to(databasePort);
    secondGateway = leader.sibling("{}");
    follower =
        leader
            .sibling("redis: {url: 'redis://127.0.0.1:%d'}".formatted(toRedis.port()))
            .configure(database.yaml().replace(":" + databasePort, ":" + toDatabase.port()));
  }

  void open() {
    leader.redis().client().configSet("maxmemory", "104857600");
    leader.backend().answer(this::answer);
    leader.startDaemonUnready().awaitRefilled(Duration.ofMinutes(2));
    leader.startGateway();
    secondGateway.startGateway();
    follower.startDaemon();
  }

  private Reply answer(Received request) {
    if (request.target().equals("/events")) {
      return Reply.status(500);
    }
    if (request.text().contains("moved") && "alipay".equals(request.header("X-Payment-Channel"))) {
      return Reply.status(421);
    }
    Reply reply = RefundDesk.asAsked(request);
    return request.text().contains("slow")
        ? reply.once(slowAnswer)
        : reply.after(Duration.ofMillis(request.target().equals("/cards") ? 110 : 0));
  }

  /** Once through each gateway. */
  void payByCard(String order) {
    for (Stack gateway : List.of(leader, secondGateway)) {
      String key = order + gateway.gatewayPort();
      assertThat(pay(gateway, "/cards", key, key, "SUCCEEDED").join().status()).isEqualTo(200);
    }
  }

  void trade() {
    List.of("b", "moved", "c").forEach(this::payByCard);
    RefundDesk desk = new RefundDesk(leader);
    desk.pay("wechat", "paid", "SUCCEEDED");
    desk.pay("wechat", "lost", "UNKNOWN");
    desk.pay("wechat", "late", "FAILED");
    String success = "{\"key\":\"late\",\"channel\":\"wechat\",\"status\":\"SUCCEEDED\"}";
    assertThat(leader.api("POST", "/v1/payments/report", success).text()).contains("conflict");
    repeat();
    desk.refund("paid", "r1", "SUCCEEDED");
    desk.refund("paid", "r1", "SUCCEEDED");
    desk.refund("paid", "r2", "SUCCEEDED");
    desk.refund("slow", "r3", "UNKNOWN");
    reconcile();
    providers.fail("bank");
  }

  private void repeat() {
    CompletableFuture<Answer> slow = pay(leader, "/wechat", "slow", "slow", "SUCCEEDED");
    leader.awaitPayment("slow", "IN_FLIGHT");
    for (String key : List.of("slow", "paid", "lost", "late")) {
      pay(secondGateway, "/wechat", key, key, "SUCCEEDED").join();
    }
    slowAnswer.countDown();
    slow.join();
    pay(leader, "/wechat", "paid", "paid", "SUCCEEDED").join();
    pay(leader, "/wechat", "second-key", "paid", "SUCCEEDED").join();
    pay(leader, "/wechat", "paid", "another-order", "SUCCEEDED").join();
  }

  /** The bank's statement has a payment that the journal lacks. */
  private void reconcile() {
    String file =
        Unchecked.get(() -> Files.writeString(leader.dir().resolve("s.csv"), "order,amount\nX,1\n"))
            .toString();
    assertThat(
            leader
                .cli("reconcile", "--channel", "bank", "--date", "2026-01-05", "--file", file)
                .err())
        .isEmpty();
  }

  private static CompletableFuture<Answer> pay(
      Stack gateway, String path, String key, String order, String status) {
    String body = Json.write(Map.of("order", order, "amount", RefundDesk.PRICE));
    return Http.postAsync(gateway.gateway(path), body, "Idempotency-Key", key, "X-Answer", status);
  }

  void settleTheConflict() {
    String attempt = leader.payment("late").required("attempt").asText();
    String resolution = Json.write(Map.of("status", "SUCCEEDED", "reason", "delivered"));
    assertThat(leader.api("POST", "/v1/payments/" + attempt + "/resolve", resolution).status())
        .isEqualTo(200);
  }

  /** It goes on exporting what it last read. */
  void cutOffTheFollower() {
    toRedis.close();
    toDatabase.close();
    eventually(
        () ->
            assertThat(
                    follower.metric("switchback_redis_up")
                        + follower.metric("switchback_database_up"))
                .isZero());
  }

  @Override
  public void close() {
    try (providers;
        leader;
        secondGateway;
        toRedis;
        toDatabase) {
      follower.close();
    }
  }
}
