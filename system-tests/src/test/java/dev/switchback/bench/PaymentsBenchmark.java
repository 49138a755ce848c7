package dev.switchback.bench;

import static dev.switchback.system.harness.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.switchback.harness.Program;
import dev.switchback.sql.Database;
import dev.switchback.system.harness.Http;
import dev.switchback.system.harness.Stack;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import redis.clients.jedis.UnifiedJedis;

/** Guarded payments from the client to the SQL journal, with empty stores and with full ones. */
public final class PaymentsBenchmark implements Benchmark {
  private static final int CONNECTIONS = 128;
  private static final String JOURNAL = "hc:pay:journal";
  private static final String BODY = "{\"order\":\"{n}\",\"amount\":1999,\"method\":\"wallet\"}";
  private static final String SETTINGS =
      """
      gateway: {backend: "%s"}
      payments: {order_field: order, amount_field: amount}
      routes: [{match: {path: /payments}, action: pay}]
      outcomes: [{match: {status: 200}, health: success, payment: SUCCEEDED}]
      """;

  // Copies one real row under new names. The multiplier scatters the keys, as UUIDs would be.
  private static final String COPY =
      """
      WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < ?),
        names AS (SELECT printf('00%025x', n) AS a, printf('stored-order-%08d', n) AS o,
          printf('%06d-stored-key-%08d', n * 7919 % 1000000, n) AS k FROM numbers)
      INSERT INTO payments (attempt, payment_key, order_no, record, rev, identity, channel, state,
        amount, created_ms, succeeded_ms, entry_ms, timeline)
      SELECT a, k, o, json_set(record, '$.attempt', a, '$.key', k, '$.order', o), rev, identity,
        channel, state, amount, created_ms, succeeded_ms, entry_ms, timeline
      FROM (SELECT * FROM payments WHERE state = 'SUCCEEDED' LIMIT 1) CROSS JOIN names
      """;

  @Override
  public void run(Report report, Effort effort) {
    int stored = effort.pick(20_000, 1_000_000);
    report.section(
        "Guarded payments",
        ("Payments with a random key and a new order over %d connections. Two gateway workers, Redis"
                + " with `appendfsync always`, the daemon with SQLite at full sync, the backend and"
                + " the load all share the machine. Rounds alternate with plain `proxy_pass`, and"
                + " the rates are their medians. The stored payments are copies of a real row,"
                + " which the daemon restores into an emptied Redis.")
            .formatted(CONNECTIONS));
    try (Nginx backend = Nginx.answering("{\"ok\":true}");
        Nginx plain = Nginx.plainProxy(backend.port(), 2);
        Stack stack = Stack.create(SETTINGS.formatted(backend.url()));
        Program daemon = DaemonProcess.start(stack)) {
      stack.startGateway();
      measure(report, "Empty", stack, plain, effort);
      reportProcessorTime(report, stack, daemon, effort);
      reportRedisMemory(report, stack);

      try (Database database = new Database(stack.config().database())) {
        database.write(sql -> sql.execute(COPY, stored));
      }
      long start = System.nanoTime();
      stack.redis().restartEmpty();
      eventually(
          Duration.ofMinutes(5),
          () -> assertThat(Http.get(stack.admin("/readyz")).status()).isEqualTo(200));
      report.figure(
          "Restoring %,.0f payments into an empty Redis"
              .formatted(stack.metric("switchback_journal_restored_total")),
          "%.1f s".formatted((System.nanoTime() - start) / 1e9));
      measure(report, "%,d stored".formatted(stored), stack, plain, effort);
      assertThat(daemon.isAlive()).as(daemon.output()).isTrue();
    }
  }

  private static void measure(Report report, String name, Stack stack, Nginx plain, Effort effort) {
    Duration span = Duration.ofSeconds(effort.pick(2, 5));
    // After a start, and again after a restore, the daemon's compiler takes most of a core.
    Series warmUpLagMs = new Series();
    payAndWatchLag(stack, span.multipliedBy(2), warmUpLagMs);
    Series rates = new Series();
    Series ratios = new Series();
    Series p99Ms = new Series();
    Series lagMs = new Series();
    Series heapMib = new Series();
    for (int round = 0; round < effort.pick(1, 3); round++) {
      awaitJournal(stack);
      double peer = pay(plain.url() + "/payments", Duration.ofSeconds(2)).perSecond();
      Wrk.Result load = payAndWatchLag(stack, span, lagMs);
      heapMib.add(stack.metric("jvm_memory_bytes_used{area=\"heap\"}") / (1 << 20));
      rates.add(load.perSecond());
      ratios.add(load.perSecond() / peer);
      p99Ms.add(load.p99Ms());
    }
    report.figure(
        name + ": payments",
        "%,.0f/s, p99 %.0f ms".formatted(rates.median(), p99Ms.median()),
        Target.atLeast(3000, "a second").judge(rates.median()));
    report.figure(
        name + ": against plain `proxy_pass`",
        "%.2f ×".formatted(ratios.median()),
        Target.atLeast(0.15, "×").judge(ratios.median()));
    report.figure(
        name + ": the journal's greatest lag",
        "%.0f ms; %.0f ms while warming up".formatted(lagMs.max(), warmUpLagMs.max()),
        Target.atMost(1000, "ms").judge(lagMs.max()));
    report.figure(
        name + ": the daemon's heap after a round, garbage included",
        "%.0f MiB".formatted(heapMib.max()),
        Target.atMost(DaemonProcess.HEAP_MIB, "MiB").judge(heapMib.max()));
  }

  private static Wrk.Result payAndWatchLag(Stack stack, Duration span, Series lagMs) {
    var load = CompletableFuture.supplyAsync(() -> pay(stack.gateway("/payments"), span));
    while (!load.isDone()) {
      lagMs.add((double) lagMs(stack.redis().client()));
      LockSupport.parkNanos(Duration.ofMillis(100).toNanos());
    }
    return load.join();
  }

  private static void reportProcessorTime(
      Report report, Stack stack, Program daemon, Effort effort) {
    awaitJournal(stack);
    long[] pids = {stack.nginx().pid(), stack.redis().pid(), daemon.pid()};
    List<Duration> before = LongStream.of(pids).mapToObj(Cpu::of).toList();
    long payments =
        pay(stack.gateway("/payments"), Duration.ofSeconds(effort.pick(3, 5))).requests();
    awaitJournal(stack);
    Object[] micros =
        IntStream.range(0, pids.length)
            .mapToObj(i -> Cpu.of(pids[i]).minus(before.get(i)).toNanos() / 1000 / payments)
            .toArray();
    report.figure(
        "Processor time for each payment",
        "gateway %d µs, Redis %d µs, daemon %d µs".formatted(micros));
  }

  private static Wrk.Result pay(String url, Duration span) {
    Wrk.Result load =
        Wrk.post(url, BODY)
            .header("Idempotency-Key", "{r}{r}-{n}")
            .connections(CONNECTIONS)
            .run(span);
    assertThat(load.errors()).as("errors from %s", url).isZero();
    return load;
  }

  /** The age of the oldest change that is not yet in SQL. */
  private static long lagMs(UnifiedJedis redis) {
    return redis.xrange(JOURNAL, "-", "+", 1).stream()
        .mapToLong(oldest -> System.currentTimeMillis() - oldest.getID().getTime())
        .sum();
  }

  private static void awaitJournal(Stack stack) {
    eventually(() -> assertThat(stack.redis().client().xlen(JOURNAL)).isZero());
  }

  private static void reportRedisMemory(Report report, Stack stack) {
    awaitJournal(stack);
    long payments;
    try (Database database = new Database(stack.config().database())) {
      payments =
          database.read(sql -> sql.select("SELECT count(*) FROM payments").mapTo(long.class).one());
    }
    double bytes = Memory.redisBytes(stack.redis()) / payments;
    report.figure(
        "Redis for each payment, its small stored answer included",
        "%.0f bytes".formatted(bytes),
        Target.atMost(1024, "bytes").judge(bytes));
  }
}
