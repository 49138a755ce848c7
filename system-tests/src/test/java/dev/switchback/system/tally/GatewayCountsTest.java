package dev.switchback.system.tally;

import static dev.switchback.system.harness.Eventually.eventually;
import static dev.switchback.tally.Counted.PAYMENT_REFUSED_LOCKED;
import static dev.switchback.tally.Counted.PAYMENT_REFUSED_UNCONFIRMED;
import static dev.switchback.tally.Counted.PAYMENT_REPLAYED;
import static dev.switchback.tally.Counted.PAYMENT_TURNED_AWAY;
import static dev.switchback.tally.Counted.REFUND_REFUSED_LOCKED;
import static dev.switchback.tally.Counted.REFUND_REFUSED_UNCONFIRMED;
import static dev.switchback.tally.Counted.REFUND_REPLAYED;
import static dev.switchback.tally.Counted.WRITE_DIVERTED;
import static dev.switchback.tally.Counted.WRITE_FAILED;
import static dev.switchback.tally.Counted.WRITE_FAILED_OVER;
import static dev.switchback.tally.Counted.WRITE_TURNED_AWAY;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import dev.switchback.sql.Database;
import dev.switchback.system.harness.Answer;
import dev.switchback.system.harness.Http;
import dev.switchback.system.harness.RefundDesk;
import dev.switchback.system.harness.Reply;
import dev.switchback.system.harness.Stack;
import dev.switchback.tally.Counted;
import dev.switchback.tally.SqlTallies;
import dev.switchback.tally.Sum;
import java.time.Instant;
import java.util.Map;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** From a request to the database. The channels are wechat, alipay and bank, at 50, 30 and 20. */
class GatewayCountsTest {
  private static final String STREAM = "hc:tally:counts";

  private final Instant start = Instant.now();
  private final Stack stack =
      Stack.create(
              """
              gateway: {timeout: 30s, live_health: false}
              redis: {timeout: 2s}
              payments: {order_field: order, amount_field: amount, currency_field: currency}
              refunds: {id_field: number}
              routes:
                - {match: {path: /payments}, action: pay}
                - {match: {path: /bank}, action: pay, channels: [bank]}
                - {match: {path: /refunds}, action: refund}
                - {match: {path: /wallets}, action: route, channels: [wechat, alipay]}
                - {match: {path: /watched}, action: route, mode: observe}
              """)
          .start();
  private final Database database = new Database(stack.config().database());

  @BeforeEach
  void answerAsAsked() {
    stack.backend().answer(RefundDesk::asAsked);
  }

  @AfterEach
  void close() {
    database.close();
    stack.close();
  }

  @Test
  void theJournalMarksThePaymentsWhoseTurnWasThatOfTheChannelThatIsOut() {
    times(20, n -> pay("/payments", "well" + n, "SUCCEEDED"));
    degrade("wechat");
    times(40, n -> pay("/payments", "out" + n, "SUCCEEDED"));
    stack.awaitPayment("out39", "SUCCEEDED");

    assertThat(marks("well", 20)).isEqualTo(Map.of("none", 20L));
    assertThat(marks("out", 40)).isEqualTo(Map.of("none", 20L, "wechat", 20L));
    assertThat(stack.redis().client().exists(STREAM)).isFalse();
  }

  @Test
  void repeatsCountAgainstTheChannelOfTheAttemptThatTheyMet() {
    pay("/bank", "paid", "SUCCEEDED");
    pay("/bank", "unsure", "UNKNOWN");
    refund("r1", "r1", "SUCCEEDED");
    refund("r2", "r2", "UNKNOWN");

    pay("/bank", "paid", "SUCCEEDED");
    times(2, n -> pay("/bank", "unsure", "SUCCEEDED"));
    times(3, n -> post("/payments", body("paid"), "another" + n, "SUCCEEDED"));
    times(4, n -> refund("r1", "r1", "SUCCEEDED"));
    times(5, n -> refund("r2", "r2", "SUCCEEDED"));
    times(6, n -> refund("r1", "another" + n, "SUCCEEDED"));

    awaitCounts(
        "bank",
        Map.of(
            PAYMENT_REPLAYED, 1L,
            PAYMENT_REFUSED_UNCONFIRMED, 2L,
            PAYMENT_REFUSED_LOCKED, 3L,
            REFUND_REPLAYED, 4L,
            REFUND_REFUSED_UNCONFIRMED, 5L,
            REFUND_REFUSED_LOCKED, 6L));
    assertThat(sum("wechat").counts()).isEmpty();
    assertThat(stack.backend().received()).hasSize(4);
  }

  @Test
  void whatIsTurnedAwayCountsOnceAgainstOneChannel() {
    degrade("wechat", "alipay", "bank");

    times(30, n -> assertThat(pay("/payments", "o" + n / 3, "").status()).isEqualTo(503));
    times(8, n -> assertThat(write("/wallets", "{}").status()).isEqualTo(503));
    assertThat(Http.get(stack.gateway("/wallets")).status()).isEqualTo(503);

    awaitCounts("wechat", Map.of(PAYMENT_TURNED_AWAY, 5L, WRITE_TURNED_AWAY, 5L));
    awaitCounts("alipay", Map.of(PAYMENT_TURNED_AWAY, 3L, WRITE_TURNED_AWAY, 3L));
    awaitCounts("bank", Map.of(PAYMENT_TURNED_AWAY, 2L));
    assertThat(sum("wechat").turnedAway()).containsExactly(new Sum.Amount("CNY", 5, 5000));
  }

  @Test
  void unguardedWritesCountButNeitherReadsNorObservedWrites() {
    stack.backend().answer(sent -> Reply.status("wechat".equals(sent.channel()) ? 421 : 200));
    times(8, n -> write("/wallets", "{}"));
    stack.backend().answer(sent -> Reply.status("alipay".equals(sent.channel()) ? 200 : 500));
    times(16, n -> write("/wallets", "{}"));
    times(8, n -> Http.get(stack.gateway("/wallets")));
    degrade("wechat");
    times(10, n -> write("/watched", "{}"));
    times(24, n -> write("/wallets", "{}"));

    awaitCounts("wechat", Map.of(WRITE_FAILED_OVER, 5L, WRITE_FAILED, 10L, WRITE_DIVERTED, 15L));
    assertThat(sum("alipay").counts()).isEmpty();
  }

  @Test
  void anUnguardedOrderIsDivertedOnlyWhenItLeavesItsChannel() {
    stack.backend().answer(sent -> Reply.status(402));
    Map<String, Long> first =
        IntStream.range(0, 8)
            .mapToObj(n -> write("/wallets", body("o" + n)).header("X-Payment-Channel"))
            .collect(groupingBy(channel -> channel, counting()));
    assertThat(first).containsEntry("wechat", 5L);
    degrade("wechat");

    times(24, n -> write("/wallets/other", body("o" + n % 8)));

    awaitCountsSoFar();
    awaitCounts("wechat", Map.of(WRITE_DIVERTED, 5L));
  }

  @Test
  void aRetryIsNotDivertedFromTheChannelThatDeclinedItSinceItLeavesAnyway() {
    stack.backend().answer(sent -> Reply.status("wechat".equals(sent.channel()) ? 402 : 200));
    times(8, n -> write("/wallets", body("o" + n)));
    degrade("wechat");

    times(8, n -> write("/wallets", body("o" + n)));
    times(8, n -> write("/wallets", body("new" + n)));

    awaitCountsSoFar();
    awaitCounts("wechat", Map.of(WRITE_DIVERTED, 5L));
  }

  @Test
  void twoGatewaysLoseAndDoubleNothingThroughAReloadAStalledRedisAndAStoppedDaemon() {
    stack.backend().answer(sent -> Reply.status(500));
    try (Stack other = stack.sibling("{}").startGateway()) {
      stack.stopDaemon();
      stack.allowLog(".*[Rr]edis.*");
      other.allowLog(".*[Rr]edis.*");

      stack.redis().freeze();
      try {
        times(8, n -> write("/wallets", "{}"));
        times(8, n -> Http.post(other.gateway("/wallets"), "{}"));
        eventually(() -> assertThat(stack.gatewayLog()).contains("Redis is unavailable"));
        times(8, n -> write("/wallets", "{}"));
        stack.configure("gateway: {timeout: 31s}").reload();
        times(8, n -> write("/wallets", "{}"));
      } finally {
        stack.redis().thaw();
      }
      eventually(() -> assertThat(stack.redis().client().xlen(STREAM)).isPositive());
      stack.startDaemon();

      awaitCounts("wechat", Map.of(WRITE_FAILED, 20L));
      // These follow whatever was sent twice.
      times(8, n -> write("/wallets", "{}"));
      times(8, n -> Http.post(other.gateway("/wallets"), "{}"));
      awaitCounts("wechat", Map.of(WRITE_FAILED, 30L));
      awaitCounts("alipay", Map.of(WRITE_FAILED, 18L));
      eventually(() -> assertThat(stack.redis().client().xlen(STREAM)).isZero());
    }
  }

  private static void times(int count, IntConsumer action) {
    IntStream.range(0, count).forEach(action);
  }

  private static String body(String order) {
    return "{\"order\":\"%s\",\"amount\":1000,\"currency\":\"CNY\"}".formatted(order);
  }

  private Answer post(String path, String body, String key, String status) {
    return Http.post(stack.gateway(path), body, "Idempotency-Key", key, "X-Answer", status);
  }

  private Answer pay(String path, String order, String status) {
    return post(path, body(order), order, status);
  }

  private void refund(String number, String key, String status) {
    String body = "{\"order\":\"paid\",\"number\":\"%s\",\"amount\":1}".formatted(number);
    post("/refunds", body, key, status);
  }

  private Answer write(String path, String body) {
    return Http.post(stack.gateway(path), body);
  }

  /** The command waits until the gateway has applied it. */
  private void degrade(String... channels) {
    for (String channel : channels) {
      assertThat(stack.cli("degrade", channel, "--force", "--reason", "test").exit()).isZero();
    }
  }

  private Map<String, Long> marks(String prefix, int count) {
    return IntStream.range(0, count)
        .mapToObj(n -> stack.payment(prefix + n))
        .peek(payment -> assertThat(payment.has("channel")).isTrue())
        .collect(groupingBy(payment -> payment.path("diverted_from").asText("none"), counting()));
  }

  private Sum sum(String channel) {
    return new SqlTallies(database).sum(channel, start, Instant.now());
  }

  /** A count on its way up could pass for the right one, so wait for a later write's. */
  private void awaitCountsSoFar() {
    stack.backend().answer(sent -> Reply.status(500));
    write("/wallets", body("o0"));
    awaitCounts("alipay", Map.of(WRITE_FAILED, 1L));
  }

  private void awaitCounts(String channel, Map<Counted, Long> counts) {
    eventually(() -> assertThat(sum(channel).counts()).as(channel).isEqualTo(counts));
  }
}
