package dev.switchback.system.ledger;

import static dev.switchback.system.harness.Eventually.consistently;
import static dev.switchback.system.harness.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.switchback.harness.Ports;
import dev.switchback.harness.Program;
import dev.switchback.sql.Database;
import dev.switchback.system.harness.Answer;
import dev.switchback.system.harness.Http;
import dev.switchback.system.harness.Reply;
import dev.switchback.system.harness.Stack;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The ledger through its routes and commands; a subclass chooses the database. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class LedgerSuite {
  private static final String LEDGER = "ledger: {enabled: true, hold_expiry: 2s}\n";

  Stack stack;
  private LedgerClient ledger;

  abstract String databaseYaml();

  @BeforeAll
  void start() {
    String guard =
        """
        payments: {amount_field: amount, order_field: order}
        routes: [{match: {path: /refunds}, action: refund}]
        """;
    stack = Stack.create(LEDGER + guard + databaseYaml()).start();
    stack.backend().answer(request -> Reply.status(200).header("X-Payment-Status", "PENDING"));
    ledger = new LedgerClient(stack);
  }

  @AfterAll
  void stop() {
    stack.close();
  }

  @Test
  void aRepeatGetsTheFirstResultAndAnotherPayloadIsRefused() {
    String from = ledger.funded(100);
    String to = ledger.funded(0);

    Answer first = ledger.transfer("repeat", from, to, 60);
    Answer again = ledger.transfer("repeat", from, to, 60);

    assertThat(first.status()).isEqualTo(201);
    assertThat(again.text()).isEqualTo(first.text());
    assertThat(again.header("Idempotent-Replayed")).isEqualTo("true");
    assertThat(ledger.transfer("repeat", from, to, 30).status()).isEqualTo(422);
    assertThat(List.of(ledger.balance(from), ledger.balance(to))).containsExactly(40L, 60L);
    assertThat(stack.cli("ledger", "balance", from).out()).containsPattern("CNY +0.40 +0.00 +0.40");
    assertThat(stack.cli("ledger", "entries", from, "--limit", "1").out())
        .containsPattern("(?s)\n(\\d+) .* -0.60 CNY .*add --before \\1\n");
    assertThat(stack.cli("ledger", "entries", from, "--limit", "2").out()).doesNotContain("older");
    assertThat(stack.cli("ledger", "entries", from, "--json").json().findValuesAsText("amount"))
        .containsExactly("-60", "100");
  }

  @Test
  void aRefusedTransferStaysRefusedWhenTheFundsArrive() {
    String from = ledger.funded(10);
    String to = ledger.funded(0);
    assertThat(ledger.transfer("short", from, to, 11).text()).contains("422", "funds are short");

    ledger.transfer("top-up", LedgerClient.BANK, from, 100);

    assertThat(ledger.transfer("short", from, to, 11).status()).isEqualTo(422);
    assertThat(ledger.balance(to)).isZero();
  }

  @ParameterizedTest
  @ValueSource(strings = {"0", "-1", "1.5", "1e2", "\"5\"", "null", "9223372036854775808"})
  void anAmountMustBeAPositiveWholeNumber(String amount) {
    Answer answer = ledger.transfer("bad", "a", "b", amount);
    assertThat(answer.status()).isEqualTo(400);
    assertThat(answer.text()).contains("amount must be");
  }

  @Test
  void whatTheBooksDoNotAllowIsRefusedByName() {
    String yuan = ledger.funded(5);
    ledger.open("{'id':'积分 100%','currency':'POINTS'}");
    ledger.open("{'id':'mint','currency':'CNY','allow_negative':true}");
    ledger.open("{'id':'full','currency':'CNY'}");

    assertThat(ledger.transfer("mixed", yuan, "积分 100%", 1).text()).contains("422", "POINTS");
    assertThat(ledger.transfer("absent", yuan, "nobody", 1).text()).contains("404", "nobody");
    assertThat(ledger.transfer("self", yuan, yuan, 1).status()).isEqualTo(400);
    assertThat(ledger.transfer("", yuan, "full", 1).text()).contains("400", "Idempotency-Key");
    assertThat(ledger.transfer("all", "mint", "full", Long.MAX_VALUE).status()).isEqualTo(201);
    assertThat(ledger.transfer("more", yuan, "full", 1).text()).contains("422", "overflow");
    assertThat(ledger.transfer("less", "mint", yuan, 1).text()).contains("422", "overflow");
    assertThat(ledger.open("{'id':'full','currency':'CNY'}").status()).isEqualTo(200);
    assertThat(ledger.open("{'id':'full','currency':'USD'}").status()).isEqualTo(409);
    assertThat(ledger.open("{'id':'x','currency':'CNY','shard':4}").text()).contains("shard;");
    assertThat(ledger.balance("积分 100%")).isZero();
    assertThat(ledger.balance(yuan)).isEqualTo(5);
  }

  @Test
  void aShardedAccountHasOneBalanceAndPaysOutAllOfIt() {
    ledger.open("{'id':'hot','currency':'CNY','shards':8}");
    IntStream.range(0, 20).forEach(i -> ledger.transfer("in" + i, LedgerClient.BANK, "hot", 5));

    assertThat(ledger.balance("hot")).isEqualTo(100);
    assertThat(ledger.transfer("over", "hot", LedgerClient.BANK, 101).status()).isEqualTo(422);
    assertThat(ledger.transfer("out", "hot", LedgerClient.BANK, 100).status()).isEqualTo(201);
    assertThat(ledger.balance("hot")).isZero();
  }

  @Test
  void aHoldReservesAllOfItsLegsOrNone() {
    String coupon = ledger.funded(30);
    String points = ledger.funded(19);

    assertThat(ledger.hold("too-much", coupon, 30, points, 20).status()).isEqualTo(422);

    assertThat(List.of(ledger.held(coupon), ledger.held(points))).containsOnly(0L);
  }

  @Test
  void aHoldFollowsItsPayment() {
    Map<String, Integer> statusByKey =
        Map.of("paid", 200, "declined", 402, "lost", 500, "released", 401);
    stack
        .backend()
        .answer(
            request -> {
              int status = statusByKey.get(request.header("Idempotency-Key"));
              Reply reply = Reply.status(status);
              return status == 200 ? reply.header("X-Payment-Status", "SUCCEEDED") : reply;
            });
    String coupon = ledger.funded(100);
    String points = ledger.funded(100);
    Map<String, String> holds = new ConcurrentHashMap<>();
    for (String key : List.of("paid", "declined", "lost", "released", "never-sent")) {
      holds.put(key, ledger.hold(key, coupon, 10, points, 5).json().path("id").asText());
      if (statusByKey.containsKey(key)) {
        Http.post(stack.gateway("/payments"), "{}", "Idempotency-Key", key);
      }
    }

    Map.of("paid", "POSTED", "declined", "VOIDED", "released", "EXPIRED", "never-sent", "EXPIRED")
        .forEach(
            (key, state) ->
                eventually(() -> assertThat(ledger.holdState(holds.get(key))).isEqualTo(state)));
    consistently(
        Duration.ofMillis(600),
        () -> assertThat(ledger.holdState(holds.get("lost"))).isEqualTo("HELD"));
    assertThat(List.of(ledger.balance(coupon), ledger.held(coupon))).containsExactly(90L, 10L);
    assertThat(List.of(ledger.balance(points), ledger.held(points))).containsExactly(95L, 5L);

    stack.backend().answer(request -> Reply.status(200).header("X-Payment-Status", "SUCCEEDED"));
    Http.post(stack.gateway("/payments"), "{}", "Idempotency-Key", "never-sent");
    eventually(
        () ->
            assertThat(stack.cli("ledger", "verify").out()).contains("never-sent succeeded later"));
  }

  @Test
  void aHoldWaitsWhileItsPaidPaymentIsInConflict() {
    String attempt = reportAnotherAmount("disputed", pay("disputed"));

    String hold = placeHold("disputed");
    pay("undisputed");
    awaitHold(placeHold("undisputed"), "POSTED");
    assertStaysHeld(hold);

    String resolution = "{\"status\":\"SUCCEEDED\",\"reason\":\"the rest was paid\"}";
    stack.api("POST", "/v1/payments/" + attempt + "/resolve", resolution);
    awaitHold(hold, "POSTED");
  }

  @ParameterizedTest
  @ValueSource(strings = {"SUCCEEDED", "FAILED"})
  void aRefundWithAPaymentsKeyDoesNotEndItsHold(String status) {
    String key = "namesake-" + status;
    stack.backend().answer(request -> Reply.status(200).header("X-Payment-Status", status));
    Answer refund =
        Http.post(
            stack.gateway("/refunds"), "{\"order\":\"A1\",\"amount\":1}", "Idempotency-Key", key);
    assertThat(refund.header("X-Payment-Status")).isEqualTo(status);
    assertThat(stack.api("GET", "/v1/payments?kind=refund&q=" + key, null).text()).contains(status);

    awaitHold(placeHold(key), "EXPIRED");

    assertThat(stack.cli("ledger", "verify").out()).doesNotContain(key);
  }

  /** Pays 100, waits for the journal to have it, and returns the channel. */
  String pay(String key) {
    stack.backend().answer(request -> Reply.status(200).header("X-Payment-Status", "SUCCEEDED"));
    Answer answer =
        Http.post(stack.gateway("/payments"), "{\"amount\":100}", "Idempotency-Key", key);
    stack.awaitPayment(key, "SUCCEEDED");
    return answer.header("X-Payment-Channel");
  }

  /** Returns the attempt, which is then in conflict. */
  String reportAnotherAmount(String key, String channel) {
    String report = "{\"key\":\"%s\",\"channel\":\"%s\",\"status\":\"SUCCEEDED\",\"amount\":99}";
    Answer answer = stack.api("POST", "/v1/payments/report", report.formatted(key, channel));
    assertThat(answer.json().path("result").asText()).as(answer.text()).isEqualTo("conflict");
    return answer.json().required("attempt").asText();
  }

  String placeHold(String key) {
    return ledger
        .hold(key, ledger.funded(1), 1, ledger.funded(1), 1)
        .json()
        .required("id")
        .asText();
  }

  void awaitHold(String id, String state) {
    eventually(() -> assertThat(ledger.holdState(id)).isEqualTo(state));
  }

  void assertStaysHeld(String id) {
    consistently(Duration.ofMillis(600), () -> assertThat(ledger.holdState(id)).isEqualTo("HELD"));
  }

  @Test
  void verifyFindsABalanceOrAnEntryThatWasTamperedWith() {
    String account = ledger.funded(50);
    assertThat(stack.cli("ledger", "verify").exit()).isZero();
    try (Database database = new Database(stack.config().database())) {
      for (String change :
          List.of(
              "UPDATE ledger_balances SET balance = balance + ? WHERE account = ?",
              "UPDATE ledger_balances SET held = held + ? WHERE account = ?",
              "UPDATE ledger_entries SET amount = amount + ? WHERE account = ?")) {
        database.write(sql -> sql.execute(change, 1, account));
        Program.Result result = stack.cli("ledger", "verify");
        database.write(sql -> sql.execute(change, -1, account));

        assertThat(result.exit()).isEqualTo(1);
        assertThat(result.out()).contains(account + " has a", "in minor units");
      }
    }
  }

  @Test
  void moneyIsConservedThroughOpposingTransfersRepeatsAndAKill() {
    record Wish(String key, int from, int to, long amount) {}
    Random random = new Random(20_261_225);
    List<Wish> wishes =
        IntStream.range(0, 200)
            .mapToObj(
                i -> {
                  int from = random.nextInt(3);
                  return new Wish(
                      "w" + i, from, (from + 1 + random.nextInt(2)) % 3, 1 + random.nextInt(700));
                })
            .toList();
    ExecutorService clients = Executors.newFixedThreadPool(8);
    String unheard =
        "outbox: {webhooks: {audit: {url: 'http://127.0.0.1:%d/', secret: %s}}}\n"
            .formatted(Ports.free(), "whsec_" + "A".repeat(32));
    try (Stack crashing = Stack.create(LEDGER + databaseYaml() + "\n" + unheard)) {
      Program daemon = crashing.spawnDaemon();
      LedgerClient books = new LedgerClient(crashing);
      List<String> accounts =
          List.of(books.funded(1000), books.funded(1000), books.funded(1000, 4));
      Map<String, String> firstAnswers = new ConcurrentHashMap<>();

      List<CompletableFuture<Void>> copies =
          wishes.stream()
              .flatMap(wish -> List.of(wish, wish).stream())
              .map(
                  wish ->
                      CompletableFuture.runAsync(
                          () -> {
                            Answer answer =
                                books.transferUntilAnswered(
                                    wish.key(),
                                    accounts.get(wish.from()),
                                    accounts.get(wish.to()),
                                    wish.amount());
                            assertThat(answer.status()).as(answer.text()).isIn(201, 422);
                            assertThat(
                                    firstAnswers.computeIfAbsent(wish.key(), key -> answer.text()))
                                .isEqualTo(answer.text());
                          },
                          clients))
              .toList();
      copies.get(100).join();
      daemon.kill();
      crashing.startDaemon();
      copies.forEach(CompletableFuture::join);

      long[] expected = {1000, 1000, 1000};
      List<Wish> granted =
          wishes.stream().filter(wish -> firstAnswers.get(wish.key()).contains("tr_")).toList();
      for (Wish wish : granted) {
        expected[wish.from()] -= wish.amount();
        expected[wish.to()] += wish.amount();
      }
      assertThat(granted).hasSizeBetween(50, 199);
      assertThat(accounts.stream().mapToLong(books::balance).toArray()).isEqualTo(expected);
      assertThat(crashing.cli("ledger", "verify").exit()).isZero();
      try (Database database = new Database(crashing.config().database())) {
        int events =
            database.read(sql -> sql.select("SELECT COUNT(*) FROM outbox").mapTo(int.class).one());
        assertThat(events).isEqualTo(granted.size() + accounts.size());
      }
    } finally {
      clients.shutdownNow();
    }
  }
}
