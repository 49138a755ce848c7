package dev.switchback.system.guard;

import static dev.switchback.system.harness.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.switchback.system.harness.Answer;
import dev.switchback.system.harness.Reply;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.params.SetParams;

/** A payment's record leaves Redis, by expiry or eviction. Its lock does not. */
@Tag("slow")
class LastingLocksTest {
  private static final List<String> KEYS = IntStream.range(0, 300).mapToObj(i -> "k" + i).toList();

  private Shop shop;

  @AfterEach
  void close() {
    shop.close();
  }

  @Test
  void paidKeysAndOrdersAreNotSentAgainAfterTheirRetention() {
    open("payments: {retention: 200ms}", "SUCCEEDED");
    payAll();
    eventually(() -> assertThat(records()).isEmpty());

    assertAllLocked();

    Answer repeat = shop.pay("k0");
    assertThat(repeat.json().path("status").asText()).isEqualTo("SUCCEEDED");
    assertThat(shop.pay("k0", "another order").status()).isEqualTo(422);

    shop.stack().redis().restartEmpty();
    eventually(() -> assertThat(shop.pay("k0").status()).isEqualTo(200));
    assertAllLocked();

    shop.stack().stopDaemon();
    assertThat(shop.pay("k0").status()).isEqualTo(503);
    assertThat(shop.pay("new").status()).isEqualTo(200);
    assertThat(shop.deliveries("k0")).hasSize(1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"volatile-lru", "volatile-random", "allkeys-lru", "allkeys-random"})
  void paidKeysAndOrdersAreNotSentAgainAfterAnEviction(String policy) {
    open("{}", "SUCCEEDED");
    try (Jedis admin = new Jedis("127.0.0.1", shop.stack().redis().port())) {
      admin.configSet("maxmemory-policy", policy);
      admin.aclSetUser("admin", "on", "nopass", "~*", "+@all");
      admin.auth("admin", "any");
      admin.aclSetUser("default", "-config");
      payAll();

      admin.configSet("maxmemory", "6mb");
      String ballast = "x".repeat(50_000);
      for (int i = 0; records().size() > KEYS.size() / 2; i++) {
        admin.set("cache:" + i, ballast, SetParams.setParams().ex(600));
      }
      admin.configSet("maxmemory", "0");
    }

    // Under an allkeys policy the first of these get 503, until Redis is refilled.
    KEYS.forEach(shop::pay);
    eventually(() -> assertThat(shop.pay("k0").status()).isEqualTo(200));
    assertAllLocked();
    assertThat(shop.pay("new").status()).isEqualTo(200);
  }

  @Test
  void anOpenPaymentThatNobodyCanBeAskedAboutLeavesRedisStaysLockedAndIsSettledLater() {
    open("payments: {retention: 200ms, paid_lock: 1ms}", "PENDING");
    String paidOn = shop.pay("paid").header("X-Payment-Channel");
    String failedOn = shop.pay("failed").header("X-Payment-Channel");
    eventually(() -> assertThat(records()).isEmpty());

    Answer repeat = shop.pay("paid");
    assertThat(repeat.status()).isEqualTo(409);
    assertThat(repeat.header("X-Payment-Status")).isEqualTo("PENDING");
    assertThat(shop.pay("other", "paid").json().path("order_status").asText()).isEqualTo("PENDING");
    assertThat(shop.stack().backend().received()).hasSize(2);

    shop.report("paid", paidOn, "SUCCEEDED");
    shop.report("failed", failedOn, "FAILED");

    assertThat(shop.status("paid")).isEqualTo("SUCCEEDED");
    assertThat(shop.pay("retry", "failed").status()).isEqualTo(200);
    assertThat(shop.deliveries("failed")).hasSize(2);
  }

  @Test
  void anOpenPaymentStaysInRedisWhileItsSourceKnowsItAndCanBeCancelledAfterwards() {
    open(
        """
        payments:
          retention: 200ms
          query_after: [100ms]
          max_query_wait: 100ms
          status_url: $BACKEND/status/{key}
          cancel_url: $BACKEND/cancel/{key}
        """,
        "PENDING");
    shop.stack()
        .backend()
        .answer(
            request ->
                switch (request.target()) {
                  case "/status/known" -> Reply.says("PENDING");
                  case "/status/mute" -> Reply.status(502);
                  case "/cancel/mute" -> Reply.says("CANCELLED");
                  default -> Reply.json(200, "scan this");
                });
    shop.pay("known");
    shop.pay("mute");

    eventually(() -> assertThat(shop.pay("mute").status()).isEqualTo(409));

    assertThat(shop.pay("known").text()).isEqualTo("scan this");
    Answer cancelled = shop.post("/_switchback/payments/mute/cancel", "");
    assertThat(cancelled.json().path("status").asText()).isEqualTo("CANCELLED");
    assertThat(shop.pay("retry", "mute").status()).isEqualTo(200);
  }

  @ParameterizedTest
  @ValueSource(strings = {"GBK", "utf8mb4"})
  void theJournalIsAskedAlikeWhateverHeadersTheClientSends(String charset) {
    open("payments: {retention: 200ms}", "FAILED");
    shop.pay("first", "订单 1+1");
    eventually(() -> assertThat(records()).isEmpty());

    Answer retry =
        shop.post(
            "/payments",
            Shop.body("订单 1+1"),
            Shop.KEY,
            "second",
            "Content-Type",
            "application/json; charset=" + charset,
            "Cookie",
            "c=" + "x".repeat(9000));

    assertThat(retry.status()).as(retry.text()).isEqualTo(200);
  }

  @Test
  void aRedisThatFilledWhileTheJournalWasBehindIsDrained() {
    open("{}", "SUCCEEDED");
    shop.stack().stopDaemon();
    KEYS.forEach(shop::pay);
    Scripts scripts = new Scripts(shop.stack().redis());
    try (Jedis admin = new Jedis("127.0.0.1", shop.stack().redis().port())) {
      admin.configSet("maxmemory", "1");

      assertThat(scripts.drain()).hasSize(2 * KEYS.size());

      assertThat(scripts.stream()).isEmpty();
      assertThat(records()).allMatch(key -> admin.pttl(key) > 0);
    }
  }

  @Test
  void aPaidLockOfADurationEnds() {
    open("payments: {retention: 200ms, paid_lock: 1h}", "SUCCEEDED");
    shop.pay("k");
    eventually(() -> assertThat(records()).isEmpty());
    assertThat(shop.pay("k").header("Idempotent-Replayed")).isEqualTo("true");

    shop.stack().configure("payments: {paid_lock: 200ms}").reload();

    assertThat(shop.pay("k").header("Idempotent-Replayed")).isNull();
    assertThat(shop.deliveries("k")).hasSize(2);
    assertThat(shop.stack().cli("payment", "show", "k").out()).contains("lock_ended");
  }

  private void open(String yaml, String status) {
    shop = Shop.open(yaml);
    shop.stack().allowLog("OOM|Redis");
    shop.stack()
        .backend()
        .answer(request -> Reply.json(200, "{}").header("X-Payment-Status", status));
  }

  private void payAll() {
    KEYS.forEach(key -> assertThat(shop.pay(key).status()).isEqualTo(200));
    eventually(() -> assertThat(shop.stack().redis().client().xlen(Scripts.JOURNAL)).isZero());
  }

  private void assertAllLocked() {
    for (String key : KEYS) {
      Answer repeat = shop.pay(key);
      assertThat(repeat.status()).as(repeat.text()).isEqualTo(200);
      assertThat(repeat.header("Idempotent-Replayed")).isEqualTo("true");
      assertThat(shop.pay("another " + key, key).status()).isEqualTo(409);
    }
    assertThat(shop.stack().backend().received()).hasSize(KEYS.size());
  }

  private Set<String> records() {
    return shop.stack().redis().client().keys("hc:pay:attempt:*");
  }
}
