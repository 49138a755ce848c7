package dev.switchback.bench;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.switchback.harness.Program;
import dev.switchback.harness.Unchecked;
import dev.switchback.json.Json;
import dev.switchback.payment.SqlReferences;
import dev.switchback.sql.Database;
import dev.switchback.system.harness.Answer;
import dev.switchback.system.harness.Checkout;
import dev.switchback.system.harness.Eventually;
import dev.switchback.system.harness.Http;
import dev.switchback.system.harness.PostgresDatabase;
import dev.switchback.system.harness.Stack;
import java.io.BufferedReader;
import java.time.Duration;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntFunction;

/** Support's searches and finance's export on a large journal, and what they cost the journal. */
public final class DeskBenchmark implements Benchmark {
  private static final LocalDate FIRST_DAY = LocalDate.parse("2026-01-01");
  private static final int DAYS = 10;
  private static final int ROUNDS = 15;
  private static final int DAEMON_MIB = 64;
  private static final int CLI_MIB = 24;

  @Override
  public void run(Report report, Effort effort) {
    FilledJournal journal = new FilledJournal(effort.pick(40_000, 1_000_000), FIRST_DAY, DAYS);
    measure(report, "SQLite", "", journal);
    measure(report, "PostgreSQL", PostgresDatabase.fresh().yaml(), journal);
  }

  private static void measure(Report report, String name, String yaml, FilledJournal journal) {
    report.section(
        "The desk on " + name,
        ("%,d payments over %d days. A search is a whole request for 50 rows and their total: the median of %d,"
                + " beside that of one attempt by its id. The daemon has a heap of %d MiB, and `payment export` one of %d.")
            .formatted(journal.payments(), DAYS, ROUNDS, DAEMON_MIB, CLI_MIB));
    try (Stack stack = Stack.create(yaml);
        Program daemon = startDaemon(stack)) {
      journal.fill(stack);
      Map<String, IntFunction<String>> searches = searches();
      searches.values().forEach(search -> millisOf(stack, journal, search));
      double peer = millisOf(stack, journal, n -> "/v1/payments/" + FilledJournal.attempt(n));
      searches.forEach(
          (what, search) -> {
            double millis = millisOf(stack, journal, search);
            report.figure(
                what,
                "%.1f ms (%.1f × the peer)".formatted(millis, millis / peer),
                Target.atMost(100, "ms").judge(millis));
          });
      for (int days : List.of(1, DAYS)) {
        long start = System.nanoTime();
        long rows = export(stack, journal, days);
        report.figure(
            "export of %,d rows".formatted(rows),
            "%.1f s; the daemon is then %d MiB resident"
                .formatted(
                    (System.nanoTime() - start) / 1e9, Memory.residentKib(daemon.pid()) >> 10));
      }
      measureCommits(report, stack, journal);
      measureCopy(report, stack);
    }
  }

  private static Program startDaemon(Stack stack) {
    String options = "-XX:+UseSerialGC -XX:TieredStopAtLevel=4 -Xmx" + DAEMON_MIB + "m";
    Program daemon =
        Program.start(stack.dir(), Map.of("_JAVA_OPTIONS", options), Checkout.switchback("daemon"));
    Eventually.whileAlive(
        daemon, () -> assertThat(Http.get(stack.admin("/readyz")).status()).isEqualTo(200));
    return daemon;
  }

  /** Each is given the number of a payment that was paid and refunded. */
  private static Map<String, IntFunction<String>> searches() {
    String list = "/v1/payments?zone=UTC&";
    Map<String, IntFunction<String>> searches = new LinkedHashMap<>();
    searches.put("by order", n -> list + "q=" + FilledJournal.order(n));
    searches.put("by key", n -> list + "q=" + FilledJournal.key(n));
    searches.put("by channel reference", n -> list + "q=" + FilledJournal.channelReference(n));
    searches.put(
        "by transaction number, pasted", n -> list + "q=%60" + FilledJournal.reference(n) + "%09");
    searches.put("by refund number", n -> list + "q=" + FilledJournal.refundNumber(n));
    searches.put(
        "by order, with filters",
        n -> list + "state=SUCCEEDED&channel=wechat&from=2026-01-01&q=" + FilledJournal.order(n));
    searches.put("an order's page", n -> "/v1/orders?order=" + FilledJournal.order(n));
    searches.put(
        "a deep page",
        n -> list + "to=2026-01-10&channel=wechat&after=" + FilledJournal.attempt(n));
    for (String filters :
        """
        kind=payment kind=payment,refund kind=refund from=2026-01-03&to=2026-01-03 conflict=true&state=SUCCEEDED
        state=UNKNOWN state=SUCCEEDED,FAILED channel=unionpay channel=bank channel=bank&state=SUCCEEDED
        channel=bank&from=2026-01-05 channel=wechat&state=FAILED channel=alipay&kind=refund
        identity=south identity=north&state=CANCELLED identity=north&channel=wechat
        """
            .strip()
            .split("\\s+", -1)) {
      searches.put("`" + filters + "`", n -> list + filters);
    }
    return searches;
  }

  private static double millisOf(Stack stack, FilledJournal journal, IntFunction<String> search) {
    Series millis = new Series();
    for (int round = 1; round <= ROUNDS; round++) {
      int n = journal.payments() / (ROUNDS + 1) * round / 20 * 20 + 2;
      String path = search.apply(n);
      long start = System.nanoTime();
      Answer answer = stack.api("GET", path, null);
      millis.add((System.nanoTime() - start) / 1e6);
      assertThat(answer.status()).as(answer.text()).isEqualTo(200);
      if (path.contains("q=")) {
        assertThat(answer.json().at("/payments/0/attempt").asText())
            .isEqualTo(FilledJournal.attempt(n));
      }
    }
    return millis.median();
  }

  private static long export(Stack stack, FilledJournal journal, int days) {
    List<String> command = new ArrayList<>(Checkout.switchback("payment", "export", "--zone=UTC"));
    command.addAll(List.of("--from=" + FIRST_DAY, "--to=" + FIRST_DAY.plusDays(days - 1)));
    ProcessBuilder builder = new ProcessBuilder(command).directory(stack.dir().toFile());
    builder.environment().put("_JAVA_OPTIONS", "-Xmx" + CLI_MIB + "m");
    return Unchecked.get(
        () -> {
          Process cli = builder.redirectError(ProcessBuilder.Redirect.INHERIT).start();
          try (BufferedReader lines = cli.inputReader()) {
            long rows = lines.lines().count() - 1;
            assertThat(cli.waitFor()).isZero();
            assertThat(rows).isEqualTo((long) journal.payments() / DAYS * days);
            return rows;
          }
        });
  }

  /** A report is answered once the journal has committed it. */
  private static void measureCommits(Report report, Stack stack, FilledJournal journal) {
    Series alone = new Series();
    for (int i = 0; i < 1000; i++) {
      double millis = commitMillis(stack);
      if (i >= 500) {
        alone.add(millis);
      }
    }
    CompletableFuture<Long> exporting =
        CompletableFuture.supplyAsync(() -> export(stack, journal, DAYS));
    CompletableFuture<Void> searching =
        CompletableFuture.runAsync(
            () ->
                searches().values().stream()
                    .takeWhile(search -> !exporting.isDone())
                    .forEach(search -> millisOf(stack, journal, search)));
    Series beside = new Series();
    while (!searching.isDone()) {
      beside.add(commitMillis(stack));
    }
    searching.join();
    exporting.join();
    report.figure(
        "a commit, beside an export and searches",
        "median %.1f ms, 99%% within %.0f; alone %.1f and %.0f (%.1f ×)"
            .formatted(
                beside.median(),
                beside.quantile(0.99),
                alone.median(),
                alone.quantile(0.99),
                beside.median() / alone.median()),
        Target.atMost(100, "ms").judge(beside.quantile(0.99)));
  }

  private static double commitMillis(Stack stack) {
    String success =
        Json.write(Map.of("order", UUID.randomUUID(), "channel", "wechat", "status", "SUCCEEDED"));
    long start = System.nanoTime();
    JsonNode answer = stack.api("POST", "/v1/payments/report", success).json();
    assertThat(answer.path("result").asText()).as(answer.toString()).isEqualTo("applied");
    return (System.nanoTime() - start) / 1e6;
  }

  private static void measureCopy(Report report, Stack stack) {
    try (Database database = new Database(stack.config().database())) {
      database.write(
          sql -> {
            sql.execute("UPDATE journal_state SET references_before_ms = ?", Long.MAX_VALUE);
            sql.execute("DELETE FROM transaction_references");
          });
      SqlReferences references = new SqlReferences(database);
      long start = System.nanoTime();
      int pages = 1;
      while (!references.copyOlder()) {
        pages++;
      }
      report.figure(
          "indexing an earlier release's transaction numbers",
          "%d s of work, in %,d transactions"
              .formatted(Duration.ofNanos(System.nanoTime() - start).toSeconds(), pages));
    }
  }
}
