package dev.switchback.bench;

import static dev.switchback.system.harness.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.switchback.harness.Program;
import dev.switchback.harness.Unchecked;
import dev.switchback.system.harness.Http;
import dev.switchback.system.harness.PostgresDatabase;
import dev.switchback.system.harness.SentinelGroup;
import dev.switchback.system.harness.Stack;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/** How long a cluster takes to get over the loss of its leader, and of its Redis primary. */
public final class HaBenchmark implements Benchmark {
  private static final Duration BETWEEN_REQUESTS = Duration.ofMillis(20);

  private final Series takeoverS = new Series();
  private final Series resumeS = new Series();
  private final Series unguardedMs = new Series();
  private final AtomicInteger unguardedSent = new AtomicInteger();
  private final AtomicInteger unguardedFailed = new AtomicInteger();

  @Override
  public void run(Report report, Effort effort) {
    int rounds = effort.pick(1, 5);
    for (int round = 0; round < rounds; round++) {
      breakOneCluster();
    }
    report.section(
        "High availability",
        ("Two gateways, two daemons, PostgreSQL, three Sentinels, a primary and two replicas. The"
                + " primary and one Sentinel are cut off by links that drop traffic and close"
                + " nothing; then the leader gets SIGKILL. Each round has a new cluster; rounds: %d.")
            .formatted(rounds));
    figure(report, "From the promotion until both gateways take guarded payments", resumeS, 10);
    figure(report, "From the kill until the other daemon publishes the table", takeoverS, 5);
    report.figure(
        "Requests without a key that failed meanwhile",
        "%d of %d".formatted(unguardedFailed.get(), unguardedSent.get()),
        Target.atMost(0, "").judge(unguardedFailed.get()));
    report.figure("The slowest of them", "%.0f ms".formatted(unguardedMs.max()));
  }

  private static void figure(Report report, String name, Series seconds, int targetS) {
    report.figure(
        name,
        "median %.1f s, worst %.1f s".formatted(seconds.median(), seconds.max()),
        Target.atMost(targetS, "s").judge(seconds.max()));
  }

  private void breakOneCluster() {
    try (SentinelGroup redis = SentinelGroup.start();
        Stack first = Stack.create(redis.yaml() + PostgresDatabase.fresh().yaml());
        Stack second = first.sibling("")) {
      List<Stack> nodes = List.of(first, second);
      List<Program> daemons = nodes.stream().map(Stack::spawnDaemon).toList();
      nodes.forEach(node -> node.allowLog("Redis").startGateway());
      awaitGuardedPayments(nodes);
      ScheduledExecutorService shopper = Executors.newSingleThreadScheduledExecutor();
      var unused =
          shopper.scheduleWithFixedDelay(
              () -> nodes.forEach(this::sendUnguarded),
              0,
              BETWEEN_REQUESTS.toMillis(),
              TimeUnit.MILLISECONDS);
      try {
        redis.cutOffPrimary();
        redis.awaitPromotion();
        resumeS.add(secondsFor(() -> awaitGuardedPayments(nodes)));

        nodes.forEach(node -> eventually(() -> assertThat(tableAgeMs(node)).isLessThan(1000)));
        int leader = first.metric("switchback_leader") == 1 ? 0 : 1;
        assertThat(nodes.get(leader).metric("switchback_leader")).isOne();
        takeoverS.add(secondsFor(() -> replace(daemons.get(leader), nodes.get(1 - leader))));
      } finally {
        shopper.shutdown();
        assertThat(Unchecked.get(() -> shopper.awaitTermination(1, TimeUnit.MINUTES))).isTrue();
      }
    }
  }

  private static void replace(Program leader, Stack survivor) {
    leader.kill();
    long killedAtMs = System.currentTimeMillis();
    eventually(() -> assertThat(survivor.metric("switchback_leader")).isOne());
    // A second's margin keeps the dead leader's last write from passing for the new one's.
    eventually(
        () ->
            assertThat(tableAgeMs(survivor))
                .isLessThan(System.currentTimeMillis() - killedAtMs - 1000));
  }

  private static long tableAgeMs(Stack node) {
    return node.api("GET", "/v1/status", null).json().requiredAt("/table/age_ms").asLong();
  }

  private static void awaitGuardedPayments(List<Stack> nodes) {
    nodes.forEach(node -> eventually(() -> assertThat(pay(node)).isEqualTo(200)));
  }

  private static int pay(Stack node) {
    String key = UUID.randomUUID().toString();
    return Http.post(node.gateway("/payments"), "{}", "Idempotency-Key", key).status();
  }

  private void sendUnguarded(Stack node) {
    unguardedSent.incrementAndGet();
    try {
      unguardedMs.add(
          1000 * secondsFor(() -> assertThat(Http.get(node.gateway("/")).status()).isEqualTo(200)));
    } catch (RuntimeException | AssertionError failed) {
      unguardedFailed.incrementAndGet();
    }
  }

  private static double secondsFor(Runnable work) {
    long start = System.nanoTime();
    work.run();
    return (System.nanoTime() - start) / 1e9;
  }
}
