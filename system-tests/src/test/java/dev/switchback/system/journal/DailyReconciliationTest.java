package dev.switchback.system.journal;

import static dev.switchback.system.harness.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.switchback.sandbox.channel.Channel;
import dev.switchback.sandbox.channel.Fault;
import dev.switchback.system.harness.Answer;
import dev.switchback.system.harness.Http;
import dev.switchback.system.harness.PostgresDatabase;
import dev.switchback.system.harness.Stack;
import dev.switchback.system.paging.Group;
import dev.switchback.system.provider.Accounts;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.Jdbi;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Statements that Switchback fetches by itself, from a folder and from the providers. */
class DailyReconciliationTest {
  private static final String OPEN = "switchback_reconciliation_open_differences";
  private static final String OVERDUE = "switchback_reconciliation_overdue_days";
  private static final String FOLDER =
      "channels: {bank: {statement: {folder: bills, ready_at: '0:00', retry: 100ms, overdue_after: 0s}}}";

  private final LocalDate yesterday = LocalDate.now(Accountant.ZONE).minusDays(1);

  @Test
  void aFoldersStatementIsAwaitedComparedAndAlertedUntilItIsAccepted() throws IOException {
    try (Group group = new Group();
        Stack stack =
            Stack.create(Accountant.SETTINGS).configure(FOLDER).configure(group.config("ops"))) {
      Path folder = Files.createDirectory(stack.dir().resolve("bills"));
      Path upload =
          Files.writeString(
              folder.resolve("bank-" + yesterday + ".csv.part"), "order,amount\nA1,101\n");
      Accountant bank = new Accountant(stack.startDaemon());
      bank.pay("A1", "SUCCEEDED", yesterday.toString());

      eventually(() -> assertThat(statuses(stack)).containsExactly("NOT_READY"));
      eventually(() -> assertThat(stack.metric(OVERDUE)).isOne());

      Files.move(upload, folder.resolve("bank-" + yesterday.toString().replace("-", "") + ".CSV"));
      eventually(() -> assertThat(stack.metric(OPEN)).isOne());
      eventually(() -> assertThat(stack.metric(OVERDUE)).isZero());
      assertThat(statuses(stack)).containsExactly("DIFFERENCES");
      assertThat(group.hears("[P2] ReconciliationDifferences")).contains("--channel bank");

      assertThat(bank.command(yesterday.toString(), "--accept", "a rounding fee").out())
          .contains("a rounding fee");
      eventually(() -> assertThat(stack.metric(OPEN)).isZero());
      group.hears("[RESOLVED] ReconciliationDifferences");
    }
  }

  @Test
  void aRunThatCouldNotSettleAPaymentIsMadeAgain() throws IOException {
    try (Stack stack = Stack.create(Accountant.SETTINGS).configure(FOLDER)) {
      Path folder = Files.createDirectory(stack.dir().resolve("bills"));
      new Accountant(stack.startDaemon()).pay("A1", "UNKNOWN", yesterday.toString());
      stack.redis().client().set(Till.STREAM, "not a stream, so every change fails");
      Path upload = Files.writeString(folder.resolve("upload"), "order,amount\nA1,100\n");
      Files.move(upload, folder.resolve(yesterday + ".csv"));
      eventually(
          () ->
              assertThat(stack.api("GET", "/v1/reconciliations", null).text())
                  .contains("could not be settled"));

      stack.redis().client().del(Till.STREAM);

      new Till(stack).awaitStatus("A1", "SUCCEEDED");
      eventually(() -> assertThat(statuses(stack)).containsExactly("MATCHED"));
    }
  }

  @Test
  void anUploadUnderWayIsNotOverwrittenByTheDailyRunAndAFifthMustWait() throws IOException {
    PostgresDatabase database = PostgresDatabase.fresh();
    try (Stack stack =
        Stack.create(Accountant.SETTINGS).configure(FOLDER).configure(database.yaml())) {
      Path folder = Files.createDirectory(stack.dir().resolve("bills"));
      Accountant bank = new Accountant(stack.startDaemon());
      bank.pay("A1", "SUCCEEDED", yesterday.toString());
      eventually(() -> assertThat(statuses(stack)).containsExactly("NOT_READY"));
      List<CompletableFuture<Answer>> uploads = new ArrayList<>();

      try (Stall stall = new Stall(database, "INSERT ON reconciliation_differences");
          Handle sql = Jdbi.open(database.url())) {
        uploads.add(upload(stack, yesterday.toString(), "A1,100\nby-hand,1"));
        stall.awaitReached();
        Path file = Files.writeString(folder.resolve("new"), "order,amount\nA1,100\nfolder,1\n");
        Files.move(file, folder.resolve(yesterday + ".csv"));
        for (int day = 1; day <= 3; day++) {
          uploads.add(upload(stack, "2020-01-0" + day, "old-" + day + ",1"));
        }
        String begun = "SELECT count(*) FROM reconciliations WHERE day < '2021'";
        eventually(() -> assertThat(sql.select(begun).mapTo(int.class).one()).isEqualTo(3));

        assertThat(upload(stack, "2020-01-04", "fifth,1").join().status()).isEqualTo(429);
        assertThat(bank.command(yesterday.toString(), "--stored").err()).contains("not ready");
      }

      assertThat(uploads).allSatisfy(one -> assertThat(one.join().status()).isEqualTo(200));
      assertThat(upload(stack, "2020-01-04", "fifth,1").join().status()).isEqualTo(200);
      assertThat(bank.command(yesterday.toString(), "--stored").out()).contains("by-hand");
    }
  }

  private static CompletableFuture<Answer> upload(Stack stack, String day, String rows) {
    return Http.postAsync(
        stack.admin("/v1/reconciliations/bank/" + day + "/statement"),
        "order,amount\n" + rows + "\n",
        "Authorization",
        "Bearer " + stack.token());
  }

  private static List<String> statuses(Stack stack) {
    return stack.api("GET", "/v1/reconciliations", null).json().findValuesAsText("status");
  }

  @ParameterizedTest
  @CsvSource({"wechat, WECHAT_PUBLIC_KEY", "alipay, ALIPAY_CERTIFICATES"})
  void aProvidersNotReadyNoTradesAndFailedAreToldApart(String name, Accounts.Kind kind) {
    try (Accounts accounts = new Accounts();
        Stack stack =
            Stack.create(
                "channels: {%s: {provider: %s, statement: {format: %1$s}}}\npayments: {order_field: order}"
                    .formatted(name, accounts.section(kind, Map.of())))) {
      Channel provider = accounts.sandbox().channel(name);
      Supplier<JsonNode> run =
          () ->
              stack
                  .cli("reconcile", "--channel", name, "--date", yesterday.toString(), "--json")
                  .json();
      provider.inject(Fault.STATEMENT_NOT_READY);
      assertThat(run.get().path("status").asText()).isEqualTo("NOT_READY");
      provider.heal();
      assertThat(run.get().path("status").asText()).isEqualTo("NO_TRADES");

      provider.skewClock(
          Duration.between(Instant.now(), yesterday.atTime(12, 0).atZone(Accountant.ZONE)));
      provider.books().create("order_1", "茶, 两盒", 1250, "");
      provider.books().pay("order_1");
      provider.books().refund("order_1", "refund_1", 250);
      provider.heal();
      provider.injectNext(Fault.CUT_STATEMENT, 1);
      assertThat(run.get().path("status").asText()).isEqualTo("FAILED");

      JsonNode whole = run.get();
      assertThat(whole.path("statement"))
          .hasToString(
              "{\"payments\":1,\"refunds\":1,\"paid_total\":1250,\"refunded_total\":250,\"fee_total\":6,\"currency\":\"CNY\"}");
      assertThat(whole.findValuesAsText("kind")).containsExactly("MISSING_IN_JOURNAL");
    }
  }
}
