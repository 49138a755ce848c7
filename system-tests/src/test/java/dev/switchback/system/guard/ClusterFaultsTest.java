package dev.switchback.system.guard;

import static dev.switchback.system.harness.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.switchback.harness.RedisCluster;
import dev.switchback.harness.RedisServer;
import dev.switchback.harness.SlotMove;
import dev.switchback.system.harness.Answer;
import dev.switchback.system.harness.Http;
import dev.switchback.system.harness.Stack;
import dev.switchback.system.harness.StoredPayments;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.util.JedisClusterCRC16;

/** Shards die, come back empty, and hand their slots to others. */
@Tag("slow")
class ClusterFaultsTest {
  private static final Duration TIME_TO_REFILL = Duration.ofSeconds(60);
  private static final int SHARD_OF_LEASE = 2;

  private ClusterShop at;
  private Shop shop;
  private Stack stack;

  private void open(int replicas) {
    use(ClusterShop.open(ClusterShop.startCluster(replicas), ""));
    stack.awaitRefilled(TIME_TO_REFILL);
  }

  private void use(ClusterShop opened) {
    at = opened;
    shop = at.shop();
    stack = at.stack().allowLog("Redis|connect\\(\\) failed|failed \\(104: |socket read timed out");
  }

  @AfterEach
  void close() {
    at.close();
  }

  @Test
  void aShardThatIsDownStopsOnlyItsOwnPaymentsEvenIfItHasTheLease() {
    open(0);
    String dead = at.nameOn(SHARD_OF_LEASE);
    assertThat(at.primaryOf(dead))
        .isSameAs(at.cluster().primaryOf(JedisClusterCRC16.getSlot("{routing}")));

    at.primaryOf(dead).kill();

    String key = at.nameOn(0);
    String order = at.nameOn(1);
    assertThat(shop.pay(at.nameOn(0), dead).status()).isEqualTo(503);
    assertThat(shop.pay(dead, order).status()).isEqualTo(503);
    assertThat(stack.backend().received()).isEmpty();
    assertThat(
            shop.post("/payments", Shop.body(order), Shop.KEY, key, "X-Answer", "PENDING").status())
        .isEqualTo(200);
    assertThat(Http.get(stack.gateway("/anything")).status()).isEqualTo(200);
    assertThat(stack.backend().received())
        .hasSize(2)
        .allMatch(request -> request.channel() != null);
    // It is acknowledged only after its commit.
    eventually(() -> shop.report(key, shop.deliveries(order).get(0).channel(), "SUCCEEDED"));
    shop.awaitJournalled(key, "SUCCEEDED");
    assertThat(Http.get(stack.admin("/readyz")).status()).isEqualTo(200);
  }

  @Test
  void aFrozenShardHoldsUpNoJournallingAndIsNamed() {
    open(0);
    RedisServer frozen = at.primaryOf(at.nameOn(0));

    frozen.freeze();

    eventually(
        () ->
            assertThat(stack.api("GET", "/v1/status", null).text())
                .contains("8 of 24 partitions", frozen.address()));
    eventually(() -> assertThat(stack.metric("switchback_redis_up")).isZero());
    String key = at.nameOn(1);
    assertThat(shop.pay(key, at.nameOn(2)).status()).isEqualTo(200);
    shop.awaitJournalled(key, "SUCCEEDED");
    frozen.thaw();
    assertThat(at.payPatiently(at.nameOn(0), at.nameOn(0)).status()).isEqualTo(200);
    eventually(() -> assertThat(stack.metric("switchback_redis_up")).isOne());
  }

  @ParameterizedTest(name = "from the {0}")
  @ValueSource(strings = {"claim log", "journal"})
  void shardsThatAreEmptiedGetBackTheirKeysAndTheirOrders(String source) {
    open(0);
    String key = at.nameOn(0);
    String order = at.nameOn(1);
    if (source.equals("claim log")) {
      stack.stopDaemon();
    }
    assertThat(shop.pay(key, order).status()).isEqualTo(200);
    if (source.equals("journal")) {
      at.awaitEmptyClaimLogs();
      stack.stopDaemon();
    }

    at.primaryOf(key).restartEmpty();
    if (source.equals("claim log")) {
      // The journal must not be what saves the key.
      at.primaryOf(order).freeze();
    }
    stack.startDaemon();

    if (source.equals("claim log")) {
      String beside = at.nameBeside(key);
      assertThat(at.payPatiently(beside, beside).status()).isEqualTo(200);
      assertThat(shop.pay(key, at.nameOn(2)).status()).isEqualTo(503);
      at.primaryOf(order).thaw();
    }
    assertThat(at.payPatiently(key, at.nameOn(2)).status()).isEqualTo(422);
    at.primaryOf(order).restartEmpty();
    assertStillPaid(key, order);
    stack.awaitRefilled(TIME_TO_REFILL);
    at.awaitEmptyClaimLogs();
    stack.stopDaemon();
    assertStillPaid(key, order);
  }

  @Test
  void aReplicaTakesOverWithWhatTheJournalLacks() {
    open(1);
    String key = at.nameOn(0);
    String order = at.nameOn(0);
    stack.stopDaemon();
    shop.pay(key, order);

    at.primaryOf(order).kill();
    stack.startDaemon();

    assertStillPaid(key, order);
    assertThat(at.payPatiently(at.nameOn(0), at.nameOn(0)).status()).isEqualTo(200);
    shop.awaitJournalled(key, "SUCCEEDED");
  }

  @Test
  void aSlotTakesNothingWhileItsKeysAreOnTwoShardsAndIsAskedOnceAllHaveLeft() {
    open(0);
    String order = at.nameOn(0);
    String key = at.nameBeside(order);
    shop.pay(key, order);
    RedisServer source = at.primaryOf(order);
    SlotMove move = at.cluster().beginMove(at.slotOf(order), at.primaryOf(at.nameOn(1)));
    move.moveKeys(source.client().keys("*hc:pay:order:0::" + order).toArray(String[]::new));

    assertThat(shop.pay(at.nameOn(2), order).status()).isEqualTo(503);
    assertThat(shop.pay(at.nameOn(2), at.nameOn(2)).status()).isEqualTo(200);

    move.moveKeys(100_000);
    assertStillPaid(key, order);
    String next = at.nameBeside(order);
    assertThat(at.payPatiently(next, next).status()).isEqualTo(200);
    shop.awaitJournalled(next, "SUCCEEDED");
    move.finish();
    assertThat(shop.pay(next, next).header("Idempotent-Replayed")).isEqualTo("true");
  }

  @ParameterizedTest(name = "because {0}")
  @ValueSource(strings = {"it is given up", "its source dies unseen"})
  void aMoveThatIsCutShortLeavesNoOrderFree(String because) {
    boolean isGivenUp = because.equals("it is given up");
    open(isGivenUp ? 0 : 1);
    String order = at.nameOn(0);
    String key = at.nameOn(2);
    shop.pay(key, order);
    at.awaitEmptyClaimLogs();
    // So that the order is no longer at the end of the stream.
    shop.pay(at.nameOn(2), at.nameBeside(order));
    at.awaitEmptyClaimLogs();
    stack.stopDaemon();
    if (!isGivenUp) {
      stack.stopGateway();
    }
    RedisServer source = at.primaryOf(order);
    RedisServer target = at.primaryOf(at.nameOn(1));
    SlotMove move = at.cluster().beginMove(at.slotOf(order), target);
    for (String kind : List.of("order", "known", "attempt")) {
      source.client().keys("*hc:pay:" + kind + ":*").stream()
          .filter(name -> JedisClusterCRC16.getSlot(name) == at.slotOf(order))
          .forEach(move::moveKeys);
    }

    if (isGivenUp) {
      assertThat(shop.pay(at.nameOn(2), order).status()).isEqualTo(503);
      giveUpMove(at.slotOf(order), source);
      giveUpMove(at.slotOf(order), target);
      assertThat(shop.pay(at.nameOn(2), order).status()).isEqualTo(503);
    } else {
      RedisServer replica = at.cluster().replicasOf(source).get(0);
      eventually(() -> assertThat(replica.client().keys("*hc:pay:attempt:*")).isEmpty());
      source.kill();
      replica.awaitReplication("role:master");
      // Unlike Redis's, Valkey's replicas know of the move, and would wait for its end.
      giveUpMove(at.slotOf(order), replica);
      stack.startGateway();
    }
    stack.startDaemon();

    assertStillPaid(key, order);
  }

  private static void giveUpMove(int slot, RedisServer node) {
    try (Jedis redis = node.connect()) {
      redis.clusterSetSlotStable(slot);
    }
  }

  @Test
  void reshardingUnderLoadRefusesNothing() {
    open(1);
    RedisServer added = at.cluster().addShard();
    AtomicBoolean isOver = new AtomicBoolean();
    List<CompletableFuture<Integer>> customers =
        IntStream.range(0, 3)
            .mapToObj(
                n ->
                    CompletableFuture.supplyAsync(
                        () -> payUntil(isOver, "c" + n), task -> new Thread(task).start()))
            .toList();

    try {
      for (int slot :
          List.of(
              at.slots().get(0),
              JedisClusterCRC16.getSlot("{routing}"),
              at.slots().get(9),
              at.slots().get(20))) {
        int before = stack.backend().received().size();
        eventually(() -> assertThat(stack.backend().received().size()).isGreaterThan(before + 100));
        at.cluster().move(slot, added);
      }
      stack.awaitRefilled(TIME_TO_REFILL);
    } finally {
      isOver.set(true);
    }

    int paid = customers.stream().mapToInt(CompletableFuture::join).sum();
    assertThat(stack.backend().received()).hasSize(paid);
    assertThat(added.client().keys("*hc:pay:attempt:*")).isNotEmpty();
    at.awaitEmptyClaimLogs();
  }

  private int payUntil(AtomicBoolean isOver, String customer) {
    int paid = 0;
    for (; !isOver.get(); paid++) {
      String order = customer + "-" + paid;
      Answer answer = shop.pay("key " + order, order);
      assertThat(answer.status()).as(answer.text()).isEqualTo(200);
      assertThat(shop.pay("again " + order, customer + "-" + paid / 2).status()).isEqualTo(409);
    }
    return paid;
  }

  @Test
  void anInstallationMovesToAClusterAndBackWithAllItsLocks() {
    RedisCluster cluster = ClusterShop.startCluster(0);
    use(ClusterShop.of(cluster, Shop.open("{}")));
    String single =
        "redis: {cluster: ~, username: ~, password: ~, prefix: ~, url: \"%s\"}"
            .formatted(stack.redis().url());
    shop.pay("journalled");
    at.awaitEmptyClaimLogs();
    StoredPayments.add(stack, 1, 6000);
    stack.stopDaemon();
    shop.pay("only in the claim log");

    restartOn(ClusterShop.settings(cluster));
    use(ClusterShop.of(cluster, shop));

    assertStillPaid("journalled", "journalled");
    assertStillPaid("only in the claim log", "only in the claim log");
    assertBothTaken(StoredPayments.key(1), StoredPayments.order(1));
    assertThat(shop.pay("on the cluster").status()).isEqualTo(200);
    stack.awaitRefilled(TIME_TO_REFILL);
    at.awaitEmptyClaimLogs();
    stack.stopDaemon();
    for (int number = 1; number <= 6000; number += 97) {
      assertBothTaken(StoredPayments.key(number), StoredPayments.order(number));
    }

    // The old Redis still runs, and has passed its last check.
    restartOn(single);
    eventually(
        () -> assertThat(stack.redis().client().exists("hc:pay:order:0::on the cluster")).isTrue());
    assertThat(at.payPatiently("another", "on the cluster").status()).isEqualTo(409);
  }

  private void restartOn(String redis) {
    stack.stopGateway();
    stack.configure(redis).startGateway().startDaemon();
  }

  private void assertStillPaid(String key, String order) {
    int sent = stack.backend().received().size();
    assertThat(at.payPatiently(key, order).header("X-Payment-Status")).isEqualTo("SUCCEEDED");
    assertThat(stack.backend().received()).hasSize(sent);
    assertBothTaken(key, order);
  }

  private void assertBothTaken(String key, String order) {
    int sent = stack.backend().received().size();
    assertThat(at.payPatiently(at.nameOn(2), order).status()).isEqualTo(409);
    assertThat(at.payPatiently(key, at.nameOn(2)).status()).isEqualTo(422);
    assertThat(stack.backend().received()).hasSize(sent);
  }
}
