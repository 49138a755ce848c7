package dev.switchback.system.journal;

import static dev.switchback.system.journal.PastPayments.attempt;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.switchback.harness.Program;
import dev.switchback.system.harness.Checkout;
import dev.switchback.system.harness.PostgresDatabase;
import dev.switchback.system.harness.Stack;
import java.io.File;
import java.io.IOException;
import java.io.StringReader;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ExportTest {
  private static final Instant NOON = Instant.parse("2026-01-10T04:00:00Z");

  private static Program.Result export(Stack stack, String... options) {
    return stack.cli(
        Stream.concat(Stream.of("payment", "export", "--zone=Asia/Shanghai"), Stream.of(options))
            .toArray(String[]::new));
  }

  private static List<Map<String, String>> rows(Program.Result export) throws IOException {
    assertThat(export.exit()).as(export.err()).isZero();
    assertThat(export.out()).startsWith("\uFEFF");
    CSVFormat format = CSVFormat.EXCEL.builder().setHeader().get();
    return format.parse(new StringReader(export.out().substring(1))).stream()
        .map(CSVRecord::toMap)
        .toList();
  }

  private static void addMany(Stack stack, int count) {
    new PastPayments(stack)
        .add(
            IntStream.range(0, count)
                .mapToObj(
                    n ->
                        attempt(
                            "n" + (10_000 + n),
                            NOON.plusMillis(n / 7),
                            "state",
                            n % 2 == 0 ? "FAILED" : "SUCCEEDED")));
  }

  @Test
  void aRowHasMoneyAsMoneyLocalTimesAndTextThatStaysText() throws IOException {
    try (Stack stack = Stack.create().startDaemon()) {
      new PastPayments(stack)
          .add(
              attempt(
                  "paid",
                  NOON,
                  "order",
                  "20260110000000000001",
                  "key",
                  "=茶,\"x\"",
                  "reference",
                  "T1"),
              attempt(
                  "back",
                  NOON.plusMillis(1),
                  "order",
                  "20260110000000000001",
                  "kind",
                  "refund",
                  "refund",
                  "R1",
                  "amount",
                  "2550"),
              attempt(
                  "yen",
                  NOON.plusMillis(2),
                  "currency",
                  "JPY",
                  "state",
                  "FAILED",
                  "conflict",
                  "late_success"),
              attempt("tomorrow", NOON.plusSeconds(12 * 3600)));

      List<Map<String, String>> rows = rows(export(stack, "--from=2026-01-10", "--to=2026-01-10"));

      assertThat(rows).hasSize(2);
      assertThat(rows.get(0))
          .containsAllEntriesOf(
              Map.of(
                  "order",
                  "20260110000000000001\t",
                  "key",
                  "'=茶,\"x\"",
                  "channel",
                  "wechat",
                  "status",
                  "SUCCEEDED",
                  "amount",
                  "125.00",
                  "amount_minor",
                  "12500",
                  "currency",
                  "CNY",
                  "refunded",
                  "25.50",
                  "reference",
                  "T1",
                  "succeeded_at",
                  "2026-01-10T12:00:00.000+08:00"));
      assertThat(rows.get(1))
          .containsAllEntriesOf(
              Map.of(
                  "amount",
                  "12500",
                  "paid_amount",
                  "",
                  "succeeded_at",
                  "",
                  "conflict",
                  "late_success",
                  "conflict_open",
                  "true"));
      assertThat(rows(export(stack, "--kind=refund")))
          .map(row -> row.get("refund"))
          .containsExactly("R1");
      assertThat(rows(export(stack, "--channel=bank"))).isEmpty();
      assertThat(export(stack, "--channel=bnak").exit()).isEqualTo(2);
      assertThat(export(stack, "--from=2026-01-02", "--to=2026-01-01").exit()).isEqualTo(2);
    }
  }

  @ParameterizedTest
  @EnumSource(Store.class)
  void everyAttemptComesOnceAndOldestFirstAcrossPages(Store store) throws IOException {
    try (Stack stack = Stack.create(store.yaml()).startDaemon()) {
      addMany(stack, 2000);
      List<String> all = IntStream.range(10_000, 12_000).mapToObj(n -> "n" + n).toList();

      assertThat(rows(export(stack))).map(row -> row.get("attempt")).isEqualTo(all);
      assertThat(rows(export(stack, "--channel=wechat")))
          .map(row -> row.get("attempt"))
          .isEqualTo(all);
      assertThat(rows(export(stack, "--state=failed"))).hasSize(1000);
    }
  }

  @Test
  void aFailureNeverLooksLikeAWholeFile() {
    try (Stack stack = Stack.create().startDaemon()) {
      addMany(stack, 1200);
      PastPayments past = new PastPayments(stack);

      past.write(sql -> sql.execute("UPDATE payments SET timeline = '{' WHERE attempt = 'n11100'"));
      Program.Result halfWay = export(stack);
      past.write(sql -> sql.execute("UPDATE payments SET timeline = '{' WHERE attempt = 'n10001'"));
      Program.Result atOnce = export(stack);

      assertThat(halfWay.exit()).isOne();
      assertThat(halfWay.out()).contains("n10001");
      assertThat(halfWay.err()).contains("incomplete");
      assertThat(atOnce.exit()).isOne();
      assertThat(atOnce.out()).isEmpty();
      assertThat(atOnce.err()).contains("the daemon's log");
    }
  }

  @Test
  void aFullDiskOrAClosedPipeEndsIt() throws Exception {
    try (Stack stack = Stack.create().startDaemon()) {
      addMany(stack, 2000);
      ProcessBuilder export =
          new ProcessBuilder(Checkout.switchback("payment", "export"))
              .directory(stack.dir().toFile());

      Process piped = export.start();
      piped.getInputStream().close();
      Process full = export.redirectOutput(new File("/dev/full")).start();

      for (Process cli : List.of(piped, full)) {
        assertThat(cli.waitFor()).isOne();
        assertThat(cli.getErrorStream()).asString(UTF_8).contains("incomplete");
      }
    }
  }

  @Test
  void whileTheJournalIsBehindAListAndAnExportSaySo() throws IOException {
    PostgresDatabase database = PostgresDatabase.fresh();
    try (Stack stack = Stack.create(database.yaml()).startDaemon();
        Stall stall = new Stall(database, "INSERT ON payments")) {
      new Till(stack).pay("late", "SUCCEEDED");
      stall.awaitReached();

      assertThat(new Till(stack).list("q=late").path("current").asText()).isEqualTo("false");
      assertThat(stack.api("GET", "/v1/orders?order=order-late", null).status()).isEqualTo(503);
      Program.Result behind = export(stack);
      assertThat(rows(behind)).isEmpty();
      assertThat(behind.err()).contains("the journal is behind");
    }
  }

  @Test
  void lastMonthIsExportedWithAWarningWhileRedisIsDown() throws IOException {
    try (Stack stack = Stack.create().startDaemon()) {
      addMany(stack, 3);
      assertThat(export(stack).err()).isEmpty();
      stack.redis().kill();

      Program.Result without = export(stack, "--to=2026-01-31", "--channel=wechat");

      assertThat(rows(without)).hasSize(3);
      assertThat(without.err()).contains("Redis does not answer", "may be missing");
    }
  }

  @Test
  void paymentsThatKeepComingRefuseNoExport() {
    try (Stack stack = Stack.create().startDaemon()) {
      Till till = new Till(stack);
      till.pay("first", "SUCCEEDED");
      CompletableFuture<Void> load =
          CompletableFuture.runAsync(
              () -> IntStream.range(0, 2000).forEach(n -> till.pay("k" + n, "SUCCEEDED")));

      do {
        assertThat(stack.api("GET", "/v1/payments/export?q=first", null).text())
            .contains("order-first");
      } while (!load.isDone());
      load.join();
    }
  }
}
