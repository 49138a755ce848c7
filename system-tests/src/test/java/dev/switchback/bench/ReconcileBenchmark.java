package dev.switchback.bench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.switchback.sql.Database;
import dev.switchback.system.harness.Checkout;
import dev.switchback.system.harness.Stack;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;

/** Reconciles large statements in a small heap. */
public final class ReconcileBenchmark implements Benchmark {
  private static final String DAY = "2026-01-10";
  private static final long NOON_MS = Instant.parse(DAY + "T04:00:00Z").toEpochMilli();
  private static final int ONE_WRONG_IN = 1000;

  @Override
  public void run(Report report, Effort effort) throws Exception {
    int rows = effort.pick(20_000, 1_000_000);
    report.section(
        "Reconciliation",
        "`reconcile --json` in a new JVM with `-Xmx256m`, on a gzipped WeChat bill and a SQLite journal"
            + " with as many payments, of which one in 1,000 differs. The peer is `gzip -dc | sort` on that file.");
    double seconds = measure(report, rows, rows, Target.atMost(30, "s"));
    measure(report, rows, 0, Target.atMost(30, "s"));
    measure(report, 10 * rows, 10 * rows, Target.atMost(Math.rint(12 * seconds), "s"));
  }

  private static double measure(Report report, int rows, int payments, Target target)
      throws Exception {
    try (Stack stack =
        Stack.create("channels: {wechat: {statement: {format: wechat, max_size: 2GiB}}}")) {
      writeBill(stack.dir().resolve("bill.gz"), rows);
      fillJournal(stack, payments);
      double peer = secondsOf(stack, 0, "gzip -dc bill.gz | LC_ALL=C sort -t, -k3,3");
      double seconds =
          secondsOf(
              stack,
              3,
              "java -Xmx256m -jar \"$JAR\" reconcile --channel wechat --file bill.gz --json --date "
                  + DAY);
      try (Stream<String> lines = Files.lines(stack.dir().resolve("output"))) {
        assertThat(lines.count() - 1).isEqualTo(payments == 0 ? rows : rows / ONE_WRONG_IN);
      }
      report.figure(
          "%,d rows%s".formatted(rows, payments == 0 ? ", every one a difference" : ""),
          "%.1f s (%.1f × the peer)".formatted(seconds, seconds / peer),
          target.judge(seconds));
      return seconds;
    }
  }

  private static double secondsOf(Stack stack, int expectedExit, String command) throws Exception {
    ProcessBuilder shell =
        new ProcessBuilder("sh", "-c", command + " >output")
            .directory(stack.dir().toFile())
            .inheritIO();
    shell
        .environment()
        .put("JAR", Checkout.root().resolve("control-plane/target/switchback.jar").toString());
    long start = System.nanoTime();
    assertThat(shell.start().waitFor()).isEqualTo(expectedExit);
    return (System.nanoTime() - start) / 1e9;
  }

  private static void writeBill(Path file, int rows) throws IOException {
    try (Writer out =
        new BufferedWriter(
            new OutputStreamWriter(
                new GZIPOutputStream(Files.newOutputStream(file), 1 << 16), UTF_8))) {
      out.write("交易时间,微信订单号,商户订单号,交易状态,货币种类,应结订单金额,商品名称,订单金额\r\n");
      for (long row = 1; row <= rows; row++) {
        out.write(
            "`"
                + DAY
                + " 12:00:00,`42000000002026"
                + (10_000_000_000L + row)
                + ",`order_"
                + (100_000_000 + row)
                + ",`SUCCESS,`CNY,`12.00,`龙井茶两盒,`12.00\r\n");
      }
      out.write("总交易单数,应结订单总金额,订单总金额\r\n`%d,`%2$d.00,`%2$d.00\r\n".formatted(rows, 12L * rows));
    }
  }

  /** The filler gives each row the size of a real one. */
  private static void fillJournal(Stack stack, int payments) {
    String sql =
        """
        WITH RECURSIVE numbers(n) AS (SELECT 1 WHERE :count > 0 UNION ALL SELECT n + 1 FROM numbers WHERE n < :count)
        INSERT INTO payments (attempt, rev, identity, payment_key, order_no, channel, state, amount,
          created_ms, succeeded_ms, entry_ms, record, timeline)
        SELECT 'attempt_' || (100000000 + n), 2, '', 'key_' || (100000000 + n), 'order_' || (100000000 + n), 'wechat',
          'SUCCEEDED', 1200 + (n % :wrong = 0), :noon + n, :noon + n, :noon + n, :filler, :filler FROM numbers
        """;
    try (Database database = new Database(stack.config().database())) {
      database.write(
          handle ->
              handle
                  .createUpdate(sql)
                  .bind("count", payments)
                  .bind("wrong", ONE_WRONG_IN)
                  .bind("noon", NOON_MS)
                  .bind("filler", "x".repeat(250))
                  .execute());
    }
  }
}
