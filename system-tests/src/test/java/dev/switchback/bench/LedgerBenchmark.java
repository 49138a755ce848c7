package dev.switchback.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.switchback.harness.Program;
import dev.switchback.system.harness.PostgresDatabase;
import dev.switchback.system.harness.Stack;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Transfers over HTTP on PostgreSQL, beside pgbench, and what shards do for a hot account. */
public final class LedgerBenchmark implements Benchmark {
  private static final int CLIENTS = 16;
  private static final Pattern TPS = Pattern.compile("tps = ([\\d.]+)");

  // With a receiver, each transfer writes its event. The stream takes them all, on the same cores.
  private static final String SETTINGS =
      "ledger: {enabled: true}\noutbox: {stream: {enabled: true}}\n";

  @Override
  public void run(Report report, Effort effort) {
    int rounds = effort.pick(1, 3);
    Duration span = Duration.ofSeconds(effort.pick(3, 6));
    report.section(
        "Ledger",
        ("%d clients on one PostgreSQL with synchronous commits. A transfer goes over HTTP from one"
                + " of 1,000 accounts that may not be overdrawn, and its event is delivered to a"
                + " Redis stream. pgbench runs its TPC-B at scale %d. Medians of %d rounds, in turn.")
            .formatted(CLIENTS, CLIENTS, rounds));
    PostgresDatabase peer = PostgresDatabase.fresh();
    pgbench(peer, "--initialize", "--scale=" + CLIENTS);
    try (Stack stack = Stack.create(SETTINGS + PostgresDatabase.fresh().yaml());
        Program daemon = DaemonProcess.start(stack)) {
      openAccounts(stack);
      transfersPerSecond(stack, "payee-{r}", Duration.ofSeconds(effort.pick(5, 30)));
      Series tpcb = new Series();
      Series spread = new Series();
      Series hot = new Series();
      Series sharded = new Series();
      for (int round = 0; round < rounds; round++) {
        tpcb.add(tpcbPerSecond(peer, span));
        spread.add(transfersPerSecond(stack, "payee-{r}", span));
        hot.add(transfersPerSecond(stack, "hot", span));
        sharded.add(transfersPerSecond(stack, "sharded", span));
      }
      assertThat(stack.cli("ledger", "verify").exit()).as(daemon.output()).isZero();

      double ratio = spread.median() / tpcb.median();
      report.figure("pgbench TPC-B", "%,.0f/s".formatted(tpcb.median()));
      report.figure("Transfers to 1,000 accounts", "%,.0f/s".formatted(spread.median()));
      report.figure(
          "Against TPC-B", "%.2f ×".formatted(ratio), Target.atLeast(0.5, "×").judge(ratio));
      report.figure("Transfers to one account", "%,.0f/s".formatted(hot.median()));
      report.figure(
          "Transfers to one account with 16 shards",
          "%,.0f/s (%.2f ×)".formatted(sharded.median(), sharded.median() / hot.median()));
    }
  }

  private static void openAccounts(Stack stack) {
    open(stack, "bank", ",\"allow_negative\":true");
    open(stack, "hot", "");
    open(stack, "sharded", ",\"shards\":16");
    IntStream.range(0, 1000)
        .parallel()
        .forEach(
            number -> {
              String payer = "payer-%03d".formatted(number);
              open(stack, payer, "");
              open(stack, "payee-%03d".formatted(number), "");
              String funds = leg("bank", payer, 1_000_000);
              assertThat(
                      stack.api("POST", "/v1/transfers", funds, "Idempotency-Key", payer).status())
                  .isEqualTo(201);
            });
  }

  private static void open(Stack stack, String id, String settings) {
    String account = "{\"id\":\"%s\",\"currency\":\"CNY\"%s}".formatted(id, settings);
    assertThat(stack.api("POST", "/v1/accounts", account).status()).isEqualTo(201);
  }

  private static String leg(String from, String to, long amount) {
    return "{\"from\":\"%s\",\"to\":\"%s\",\"amount\":%d}".formatted(from, to, amount);
  }

  private static double transfersPerSecond(Stack stack, String to, Duration span) {
    Wrk.Result load =
        Wrk.post(stack.admin("/v1/transfers"), leg("payer-{r}", to, 1))
            .header("Authorization", "Bearer " + stack.token())
            .header("Idempotency-Key", "{r}{r}-{n}")
            .connections(CLIENTS)
            .run(span);
    assertThat(load.errors()).as("refused transfers").isZero();
    return load.perSecond();
  }

  private static double tpcbPerSecond(PostgresDatabase database, Duration span) {
    String output = pgbench(database, "--client=" + CLIENTS, "--time=" + span.toSeconds());
    return Double.parseDouble(TPS.matcher(output).results().findFirst().orElseThrow().group(1));
  }

  private static String pgbench(PostgresDatabase database, String... options) {
    List<String> command = new ArrayList<>(List.of("pgbench"));
    command.addAll(List.of(options));
    command.add(database.url().substring("jdbc:".length()));
    Program.Result run = Program.run(Path.of("."), command);
    assertThat(run.exit()).as(run.err()).isZero();
    return run.out();
  }
}
