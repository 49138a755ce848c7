package dev.switchback.bench;

import static java.time.ZoneOffset.UTC;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.switchback.json.Json;
import dev.switchback.sql.Database;
import dev.switchback.system.harness.Answer;
import dev.switchback.system.harness.PostgresDatabase;
import dev.switchback.system.harness.Stack;
import java.time.Duration;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** The report on a large journal, and what it costs searches and the journal. */
public final class ReportBenchmark implements Benchmark {
  private static final LocalDate DAY = LocalDate.parse("2026-01-01");
  private static final long START_MS = DAY.atStartOfDay(UTC).toInstant().toEpochMilli();
  private static final long DAY_MS = Duration.ofDays(1).toMillis();
  private static final long OUTAGE_MS = Duration.ofMinutes(30).toMillis();
  private static final List<Integer> OUTAGE_HOURS = List.of(9, 14, 20);
  private static final int ROUNDS = 5;
  private static final int READERS = 6;

  @Override
  public void run(Report report, Effort effort) {
    FilledJournal journal = new FilledJournal(effort.pick(40_000, 1_000_000), DAY, 1);
    measure(report, "SQLite", "", journal);
    measure(report, "PostgreSQL", PostgresDatabase.fresh().yaml(), journal);
  }

  private static void measure(Report report, String name, String yaml, FilledJournal journal) {
    report.section(
        "The report on " + name,
        ("%,d payments on one day, with %d outages of 30 minutes. Each figure is the median of %d"
                + " requests. The peer is one GROUP BY that reads every row.")
            .formatted(journal.payments(), OUTAGE_HOURS.size(), ROUNDS));
    try (Stack stack = Stack.create(yaml).startDaemon();
        Database database = new Database(stack.config().database())) {
      journal.fill(stack);
      addOutages(database);
      double peer = secondsOf(() -> readEveryRow(database));
      double day = secondsOf(() -> ask(stack, journal, 1));
      report.figure("a day", beside(day, peer), Target.atMost(2, "s").judge(day));
      measureOthers(report, stack, journal);

      // As without payments.amount_field, where only a callback tells the amount.
      inParts(
          database,
          "UPDATE payments SET amount = NULL, paid_amount = amount"
              + " WHERE kind = 'payment' AND state = 'SUCCEEDED' AND");
      double told = secondsOf(() -> ask(stack, journal, 1));
      report.figure(
          "a day whose amounts all came with callbacks",
          beside(told, peer),
          Target.atMost(2, "s").judge(told));
    }
  }

  private static String beside(double seconds, double peer) {
    return "%.2f s (%.1f × the peer)".formatted(seconds, seconds / peer);
  }

  /** While alipay is out, wechat has the payments that it would have had. */
  private static void addOutages(Database database) {
    for (int hour : OUTAGE_HOURS) {
      long outMs = START_MS + Duration.ofHours(hour).toMillis();
      addEvent(database, outMs, "ACTIVE", "DEGRADED");
      addEvent(database, outMs + OUTAGE_MS, "DEGRADED", "ACTIVE");
      database.write(
          sql ->
              sql.execute(
                  "UPDATE payments SET diverted_from = 'alipay' WHERE created_ms BETWEEN ? AND ?"
                      + " AND kind = 'payment' AND channel = 'wechat'",
                  outMs,
                  outMs + OUTAGE_MS));
    }
    vacuum(database);
  }

  private static void addEvent(Database database, long atMs, String was, String state) {
    Map<String, Object> event =
        Map.of("at_ms", atMs, "channel", "alipay", "was", was, "state", state, "reason", "probes");
    database.write(
        sql ->
            sql.execute(
                "INSERT INTO routing_events VALUES ('alipay', ?, 0, 0, ?, ?)",
                atMs,
                state.equals("ACTIVE") ? 1 : 0,
                Json.write(event)));
  }

  /** An hour of the first day at a time, since no statement may take over a minute. */
  private static void inParts(Database database, String update) {
    for (long from = START_MS; from < START_MS + DAY_MS; from += DAY_MS / 24) {
      Object[] hour = {from, from + DAY_MS / 24};
      database.write(sql -> sql.execute(update + " created_ms >= ? AND created_ms < ?", hour));
    }
    vacuum(database);
  }

  /** As autovacuum does within minutes. Until then PostgreSQL cannot answer from an index alone. */
  private static void vacuum(Database database) {
    if (!database.isSqlite()) {
      database.read(sql -> sql.execute("VACUUM ANALYZE payments"));
    }
  }

  private static void readEveryRow(Database database) {
    String sql = "SELECT channel, state, sum(amount), max(rev) FROM payments GROUP BY 1, 2";
    assertThat(database.<Integer>read(handle -> handle.select(sql).mapToMap().list().size()))
        .isPositive();
  }

  private static void ask(Stack stack, FilledJournal journal, int days) {
    String query = "zone=UTC&from=" + DAY + "&to=" + DAY.plusDays(days - 1);
    Answer answer = stack.api("GET", "/v1/report?" + query, null);
    assertThat(answer.status()).as(answer.text()).isEqualTo(200);
    JsonNode report = answer.json();
    assertThat(sum(report, "attempts")).isEqualTo(journal.payments());
    assertThat(sum(report, "paid_total")).isEqualTo(12_500 * sum(report, "succeeded"));
    assertThat(report.path("incidents")).hasSameSizeAs(OUTAGE_HOURS);
    assertThat(report.at("/incidents/0/rerouted").asLong()).isPositive();
  }

  private static long sum(JsonNode report, String field) {
    return report.path("channels").valueStream().mapToLong(one -> one.path(field).asLong()).sum();
  }

  private static double secondsOf(Runnable work) {
    Series seconds = new Series();
    for (int round = 0; round < ROUNDS; round++) {
      seconds.add(millisOf(work) / 1000);
    }
    return seconds.median();
  }

  private static double millisOf(Runnable work) {
    long start = System.nanoTime();
    work.run();
    return (System.nanoTime() - start) / 1e6;
  }

  private static void measureOthers(Report report, Stack stack, FilledJournal journal) {
    String search = "/v1/payments?q=" + FilledJournal.order(2);
    Map<String, Runnable> others =
        Map.of(
            "a search",
            () -> assertThat(stack.api("GET", search, null).status()).isEqualTo(200),
            "a commit",
            () -> commit(stack));
    for (String name : List.of("a search", "a commit")) {
      Series alone = new Series();
      for (int round = 0; round < 200; round++) {
        alone.add(millisOf(others.get(name)));
      }
      CompletableFuture<?> readers =
          CompletableFuture.allOf(
              Stream.generate(
                      () ->
                          CompletableFuture.runAsync(
                              () -> ask(stack, journal, 31), task -> new Thread(task).start()))
                  .limit(READERS)
                  .toArray(CompletableFuture[]::new));
      Series busy = new Series();
      do {
        busy.add(millisOf(others.get(name)));
      } while (!readers.isDone());
      readers.join();
      report.figure(
          "%s, while %d people ask for a month".formatted(name, READERS),
          "median %.1f ms (%.1f × alone), 99%% within %.0f"
              .formatted(busy.median(), busy.median() / alone.median(), busy.quantile(0.99)),
          Target.atMost(100, "ms").judge(busy.quantile(0.99)));
    }
  }

  /** News of a payment is answered once the journal has committed it. */
  private static void commit(Stack stack) {
    String success =
        Json.write(Map.of("order", UUID.randomUUID(), "channel", "wechat", "status", "SUCCEEDED"));
    Answer answer = stack.api("POST", "/v1/payments/report", success);
    assertThat(answer.json().path("result").asText()).as(answer.text()).isEqualTo("applied");
  }
}
