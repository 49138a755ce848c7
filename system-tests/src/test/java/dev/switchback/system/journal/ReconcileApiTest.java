package dev.switchback.system.journal;

import static dev.switchback.system.harness.Eventually.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.switchback.sql.Database;
import dev.switchback.system.harness.Answer;
import dev.switchback.system.harness.Http;
import dev.switchback.system.harness.Stack;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** Closing a day through the API, on both databases. Each test has days of its own. */
@ParameterizedClass
@EnumSource(Store.class)
class ReconcileApiTest {
  private static final String RUNS = "/v1/reconciliations";
  private static final Path WORKBOOK =
      Path.of("../control-plane/src/test/resources/workbooks/poi.xlsx");
  private static Stack stack;
  private static Accountant bank;

  @Parameter Store store;

  @BeforeParameterizedClassInvocation
  static void start(Store store) {
    stack =
        Stack.create(Accountant.SETTINGS)
            .configure(store.yaml())
            .configure(
                """
                admin: {tokens: {oncall: {token: operate-token, scope: operate}}}
                channels:
                  bank: {statement: {max_size: 2MiB}}
                  sheet: {statement: {format: csv}}
                  dinar: {statement: {format: csv, currency: KWD, folder: bills, catch_up_days: 1}}
                """)
            .startDaemon();
    bank = new Accountant(stack);
  }

  @AfterParameterizedClassInvocation
  static void stop() {
    stack.close();
  }

  private static Answer post(String path, String body) {
    return stack.api("POST", RUNS + path, body);
  }

  private static Answer get(String path) {
    return stack.api("GET", RUNS + path, null);
  }

  private static Answer upload(String day, String rows) {
    return post("/bank/" + day + "/statement", "order,amount\n" + rows.replace(';', '\n') + "\n");
  }

  private static Answer accept(String day, JsonNode run) {
    return post("/bank/" + day + "/accept", "{\"id\":" + run.get("id") + ",\"reason\":\"seen\"}");
  }

  private static String strangers(String prefix, int count) {
    return IntStream.range(10_000, 10_000 + count)
        .mapToObj(number -> prefix + number + ",125")
        .collect(Collectors.joining(";"));
  }

  private static long count(String rows) {
    try (Database database = new Database(stack.config().database())) {
      return database.read(
          handle -> handle.select("SELECT count(*) FROM " + rows).mapTo(long.class).one());
    }
  }

  private static void assertRefused(Answer answer, int status, String cause) {
    assertThat(answer.status()).as(answer.text()).isEqualTo(status);
    assertThat(answer.json().path("detail").asText()).contains(cause);
  }

  @Test
  void anUploadSettlesAddsUpAndIsPagedAndExportedAsTheCommandPrintsIt() {
    String day = "2026-01-10";
    bank.pay("fine", "SUCCEEDED", day);
    bank.pay("lost", "UNKNOWN", day);
    bank.pay("over", "SUCCEEDED", day);

    JsonNode run =
        upload(day, "fine,100;fine,-30;lost,100;over,100;over,-101;" + strangers("s", 69)).json();

    assertThat(run.path("settled").asInt()).isOne();
    assertThat(run.path("matched"))
        .hasToString("{\"payments\":3,\"refunds\":1,\"paid_total\":300,\"refunded_total\":30}");
    assertThat(run.at("/by_kind/MISSING_IN_JOURNAL"))
        .hasToString("{\"count\":69,\"statement_sums\":[{\"amount\":8625}],\"journal_sums\":[]}");
    JsonNode second = get("/bank/" + day + "?offset=50").json();
    assertThat(second.path("total").asInt()).isEqualTo(70);
    assertThat(second.findValuesAsText("order")).hasSize(20).startsWith("s10049");
    JsonNode ofOneKind = get("/bank/" + day + "?kind=REFUND_EXCEEDS_PAYMENT").json();
    assertThat(ofOneKind.path("total").asInt()).isOne();
    assertThat(ofOneKind.at("/differences/0/detail").asText()).endsWith("come to 1.01 of 1.00");
    assertThat(ofOneKind.at("/differences/0/attempt"))
        .isEqualTo(stack.payment("over").get("attempt"));
    assertThat(get("/bank/" + day + "/export").text())
        .isEqualTo(bank.command(day, "--stored", "--csv").out())
        .hasLineCount(71)
        .contains("s10000,125,,,,,,,,,,1.25,,\r\n");
  }

  @Test
  void onlyTheRunThatWasSeenIsAcceptedAndOnlyOnce() {
    String day = "2026-02-10";
    JsonNode first = upload(day, "one,1").json();
    JsonNode second = upload(day, "one,1;two,2").json();

    assertRefused(accept(day, first), 409, "has replaced this one");
    assertRefused(get("/bank/" + day + "/export?id=" + first.get("id")), 409, "has replaced");
    assertThat(accept(day, second).json().at("/accepted/reason").asText()).isEqualTo("seen");
    assertRefused(accept(day, second), 409, "already");
    assertRefused(post("/bank/" + day + "/accept", "{\"reason\":\"blind\"}"), 400, "id is");
    for (String action : List.of("statement", "run", "accept")) {
      String url = stack.admin(RUNS + "/bank/" + day + "/" + action);
      assertRefused(Http.post(url, "{}", "Authorization", "Bearer operate-token"), 403, "money");
    }
  }

  @Test
  void aFileThatCannotBeReadNamesItsCauseAndLeavesTheRunAndItsAcceptance() {
    String day = "2026-03-10";
    accept(day, upload(day, "stray,5").json());
    JsonNode before = get("/bank/" + day).json();

    assertRefused(post("/bank/" + day + "/statement", ""), 422, "the uploaded file: it is empty");
    assertRefused(post("/bank/" + day + "/statement", "%PDF-1.7"), 422, "it is a PDF");

    assertThat(get("/bank/" + day).json()).isEqualTo(before);
    assertThat(before.at("/accepted/reason").asText()).isEqualTo("seen");
  }

  @Test
  void aRefusedUploadLeavesNoFailedDay() {
    assertRefused(post("/bank/2019-03-10/statement", "%PDF-1.7"), 422, "it is a PDF");

    assertThat(get("/bank/2019-03-10").status()).isEqualTo(404);
  }

  @Test
  void anotherChannelsFileIsNotedDisputesNoFailoverAndIsUndoneByTheRightOne() {
    String day = "2026-03-12";
    String conflicts = "payments WHERE order_no = 'moved' AND open_conflict IS NOT NULL";
    bank.pay("ours", "SUCCEEDED", day);
    bank.pay("moved", "RELEASED", day);
    for (String order : List.of("moved", "w1", "w2", "w3")) {
      bank.pay(order, "SUCCEEDED", day + "T12:01", day + "T12:01", "channel", "wechat");
    }

    JsonNode wrong = upload(day, "moved,100;w1,100;w2,100;w3,100").json();

    assertThat(wrong.path("detail").asText()).contains("on the channel wechat");
    assertThat(wrong.at("/by_kind/PAID_ON_TWO_CHANNELS/count").asInt()).isEqualTo(4);
    new Till(stack).awaitDrained();
    assertThat(count(conflicts)).isZero();
    accept(day, wrong);
    assertThat(upload(day, "ours,100").json().path("status").asText()).isEqualTo("MATCHED");
    upload(day, "ours,100;moved,100");
    eventually(() -> assertThat(count(conflicts)).isOne());
  }

  @Test
  void aBankThatBooksFridaysSalesOnMondayIsComparedAndCanCorrectItself() {
    String monday = "2026-03-16";
    List.of("f1", "f2", "f3").forEach(order -> bank.pay(order, "SUCCEEDED", "2026-03-13"));
    bank.pay("mondays", "SUCCEEDED", monday);

    for (String rows : List.of("mondays,100", "f1,100;f2,100;f3,100", "unguarded,100", "")) {
      Answer answer = upload(monday, rows);

      assertThat(answer.json().path("stored").asBoolean()).as(answer.text()).isTrue();
      accept(monday, answer.json());
    }
  }

  @Test
  void pagesFarIntoARunFollowOnAndReadItsRowsOnlyOnce() {
    String day = "2026-09-10";
    JsonNode run = upload(day, strangers("p", 5100)).json();

    assertThat(get("/bank/" + day + "?offset=4998&limit=4").json().findValuesAsText("order"))
        .containsExactly("p14998", "p14999", "p15000", "p15001");
    bank.write("DELETE FROM reconciliation_differences WHERE run = ?", run.get("id").asLong());

    assertThat(get("/bank/" + day + "?offset=5098").json().findValuesAsText("order"))
        .containsExactly("p15098", "p15099");
    assertThat(get("/bank/" + day + "?offset=2147483647").json().path("differences")).isEmpty();
    upload(day, "new,1");
    assertThat(get("/bank/" + day).json().findValuesAsText("order")).containsExactly("new");
  }

  @Test
  void aWorkbookIsReadAsItIsAndFromAZip() throws IOException {
    byte[] book = Files.readAllBytes(WORKBOOK);
    ByteArrayOutputStream packed = new ByteArrayOutputStream();
    try (ZipOutputStream zip = new ZipOutputStream(packed)) {
      zip.putNextEntry(new ZipEntry("对账单.xlsx"));
      zip.write(book);
    }

    for (byte[] file : List.of(book, packed.toByteArray())) {
      String url = stack.admin(RUNS + "/sheet/2026-12-25/statement");
      Answer answer = Http.send("POST", url, file, "Authorization", "Bearer " + stack.token());

      assertThat(answer.json().at("/statement/paid_total").asInt())
          .as(answer.text())
          .isEqualTo(124_700);
    }
  }

  @Test
  void anEmptyStatementReplacesAWrongOneOnADayWithNoPayments() {
    bank.pay("eve", "SUCCEEDED", "2026-03-19");
    assertThat(upload("2026-03-20", "eve,100").json().at("/matched/payments").asInt()).isOne();

    assertThat(upload("2026-03-20", "").json().path("status").asText()).isEqualTo("NO_TRADES");
  }

  @Test
  void anIncompleteRunOutlivesAFailureToo() {
    String day = LocalDate.now(Accountant.ZONE).plusDays(2).toString();
    accept(day, upload(day, "early,1").json());

    assertRefused(post("/bank/" + day + "/statement", ""), 422, "empty");

    JsonNode run = get("/bank/" + day).json();
    assertThat(run.path("detail").asText()).isEqualTo("incomplete: the day is not over");
    assertThat(run.at("/accepted/reason").asText()).isEqualTo("seen");
    assertThat(run.at("/failed_retry/cause").asText()).contains("it is empty");
  }

  @Test
  void aPackedFileInAnotherCharsetIsRead() throws IOException {
    ByteArrayOutputStream packed = new ByteArrayOutputStream();
    try (OutputStream out = new GZIPOutputStream(packed)) {
      out.write("order,amount\n订单一,5\n".getBytes(Charset.forName("GBK")));
    }

    String url = stack.admin(RUNS + "/bank/2026-04-10/statement?charset=GBK");
    Http.send("POST", url, packed.toByteArray(), "Authorization", "Bearer " + stack.token());

    assertThat(get("/bank/2026-04-10").json().findValuesAsText("order")).containsExactly("订单一");
  }

  @Test
  void anUploadThatIsTooLargeOrCutOffLeavesNoRunAndNoFile() throws IOException {
    int port = URI.create(stack.admin("/")).getPort();
    String head =
        "POST %s/bank/2026-05-10/statement HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer %s\r\n"
            .formatted(RUNS, stack.token());
    String rows = "order,amount\ncut-" + port + ",1\n";

    assertRefused(Http.raw(port, head + "Content-Length: 2097153\r\n\r\no"), 413, "2097152 bytes");
    String chunk = "200001\r\n" + "x".repeat(0x200001) + "\r\n0\r\n\r\n";
    assertRefused(
        Http.raw(port, head + "Transfer-Encoding: chunked\r\n\r\n" + chunk), 413, "limit");
    Path scratch;
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
      socket.getOutputStream().write((head + "Content-Length: 999\r\n\r\n" + rows).getBytes(UTF_8));
      eventually(() -> assertThat(uploadsOf(rows)).hasSize(1));
      scratch = uploadsOf(rows).get(0);
    }

    eventually(() -> assertThat(scratch).doesNotExist());
    assertThat(count("reconciliations WHERE day = '2026-05-10'")).isZero();
  }

  private static List<Path> uploadsOf(String text) throws IOException {
    try (Stream<Path> all = Files.list(Path.of(System.getProperty("java.io.tmpdir")))) {
      return all.filter(folder -> folder.getFileName().toString().startsWith("switchback-upload"))
          .filter(folder -> folder.resolve("statement").toFile().length() == text.length())
          .toList();
    }
  }

  @Test
  void runsAtOnceLeaveOneWholeRunAndNothingOfTheOthers() {
    String day = "2026-06-10";
    upload(day, strangers("old", 4500));

    List<CompletableFuture<Answer>> uploads =
        Stream.of("a", "b", "c")
            .map(prefix -> "order,amount\n" + strangers(prefix, 3000).replace(';', '\n') + "\n")
            .map(
                file ->
                    Http.postAsync(
                        stack.admin(RUNS + "/bank/" + day + "/statement"),
                        file,
                        "Authorization",
                        "Bearer " + stack.token()))
            .toList();
    bank.reconcile(day, strangers("d", 3000));

    assertThat(uploads).allSatisfy(one -> assertThat(one.join().status()).isIn(200, 422));
    String ofTheDay = "reconciliations WHERE day = '" + day + "'";
    assertThat(count(ofTheDay)).isOne();
    assertThat(count("reconciliation_differences WHERE run IN (SELECT id FROM " + ofTheDay + ")"))
        .isEqualTo(3000);
  }

  @Test
  void aDayIsRunFromItsFolderAndListed() throws IOException {
    Path folder = Files.createDirectories(stack.dir().resolve("bills"));
    Files.writeString(folder.resolve("2026-07-10.csv"), "order,amount\nK1,1.25\n");

    assertThat(post("/dinar/2026-07-10/run", null).json().path("stored").asBoolean()).isTrue();
    assertRefused(post("/dinar/2026-07-11/run", null), 409, "not ready");
    assertRefused(post("/bank/2026-07-11/run", null), 409, "upload its statement");
    assertRefused(post("/wechat/2026-07-11/run", null), 404, "wechat.statement");

    String july = "?channel=dinar&from=2026-07-01&to=2026-07-31";
    assertThat(get(july).json().findValuesAsText("date"))
        .containsExactly("2026-07-10", "2026-07-11");
    JsonNode second = get(july + "&offset=1&limit=1").json();
    assertThat(second.findValuesAsText("status")).containsExactly("NOT_READY");
    assertThat(second.path("total").asInt()).isEqualTo(2);
    assertThat(second.findValuesAsText("source")).containsExactly("folder");
    assertThat(get(july + "&open=true").json().path("total").asInt()).isOne();
    assertThat(get("/dinar/2026-07-10/export").text()).contains("K1,1250,", ",KWD,,,1.250,");
  }

  @Test
  void bareMinorUnitsAreYenWhereTheJournalsAre() {
    String noon = "2026-08-10T12:00";
    bank.pay("yen", "SUCCEEDED", noon, noon, "currency", "JPY");

    upload("2026-08-10", "yen,120;stranger,7");

    assertThat(bank.command("2026-08-10", "--stored").out())
        .contains("for 127 JPY")
        .containsPattern("yen +120 JPY +100 JPY")
        .containsPattern("stranger +7 JPY");
  }

  @Test
  void aRunOfTheFirstReleaseIsAddedUpAndShownInTheConfiguredCurrency() {
    bank.write(
        "INSERT INTO reconciliations (channel, day, status, open_differences, document) VALUES ('dinar', '2025-01-10', 'DIFFERENCES', 1, ?)",
        """
        {"channel":"dinar","date":"2025-01-10","status":"DIFFERENCES","complete":true,
         "finished_at":"2025-01-11T02:00:00Z","difference_count":1,"settled":0,
         "statement":{"payments":1,"refunds":1,"paid_total":1000,"refunded_total":1500}}""");
    bank.write(
        "INSERT INTO reconciliation_differences (run, order_no, kind, document) SELECT id, 'K0', 'REFUND_EXCEEDS_PAYMENT', ? FROM reconciliations WHERE day = '2025-01-10'",
        """
        {"kind":"REFUND_EXCEEDS_PAYMENT","order":"K0","statement_amount":1500,
         "detail":"refunds so far come to 1500 of 1000"}""");

    JsonNode run = get("/dinar/2025-01-10").json();

    assertThat(run.at("/statement/currency").asText()).isEqualTo("KWD");
    assertThat(run.at("/by_kind/REFUND_EXCEEDS_PAYMENT/statement_sums"))
        .hasToString("[{\"amount\":1500,\"currency\":\"KWD\"}]");
    assertThat(run.at("/differences/0/detail").asText()).endsWith("1.500 KWD of 1.000 KWD");
  }
}
