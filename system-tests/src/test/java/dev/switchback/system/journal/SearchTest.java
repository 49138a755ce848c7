package dev.switchback.system.journal;

import static dev.switchback.system.harness.Eventually.eventually;
import static dev.switchback.system.journal.PastPayments.attempt;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.switchback.payment.Change;
import dev.switchback.payment.Payment;
import dev.switchback.system.harness.Answer;
import dev.switchback.system.harness.Stack;
import java.net.URLEncoder;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** Finding payments by a name, by days and by filters. Each test has a year of its own. */
@ParameterizedClass
@EnumSource(Store.class)
class SearchTest {
  private static Stack stack;
  private static Till till;
  private static PastPayments past;
  @Parameter Store store;

  @BeforeParameterizedClassInvocation
  static void start(Store store) {
    stack = Stack.create(store.yaml()).startDaemon();
    till = new Till(stack);
    past = new PastPayments(stack);
  }

  @AfterParameterizedClassInvocation
  static void stop() {
    stack.close();
  }

  private static List<String> ids(JsonNode page) {
    return page.path("payments").valueStream().map(one -> one.path("attempt").asText()).toList();
  }

  private static List<String> found(String name) {
    return ids(till.list("q=" + URLEncoder.encode(name, UTF_8)));
  }

  @Test
  void everyNameOfAPaymentOrOfItsRefundFindsItHoweverItWasPasted() {
    Instant then = Instant.parse("2001-01-01T00:00:00Z");
    String order = "20261225000000000001";
    past.add(
        attempt("p", then, "key", "K", "order", order, "channel_reference", "C", "reference", "T"),
        attempt(
            "r",
            then,
            "kind",
            "refund",
            "key",
            "RK",
            "order",
            order,
            "refund",
            "RN",
            "channel_reference",
            "RC",
            "reference",
            "RT"),
        attempt("plain", then),
        attempt("elsewhere", then, "channel", "bank", "channel_reference", "C2", "order", "C3"));
    past.write(
        sql ->
            sql.execute(
                "INSERT INTO order_parts VALUES ('wechat', 'PART', 'C'),"
                    + " ('wechat', 'PART2', 'order-plain'), ('alipay', 'PART2', 'C2')"));

    for (String name : List.of("p", "K", order, "C", "T", "PART", "r", "RK", "RN", "RC", "RT")) {
      assertThat(found(name)).as(name).containsExactly("p");
      assertThat(found("\u3000`" + name + "\t")).as(name).containsExactly("p");
    }
    assertThat(found("PART2")).containsExactly("plain");
    assertThat(found("%")).isEmpty();
    assertThat(ids(till.list("kind=payment,refund&order=" + order))).containsExactly("r", "p");
    assertThat(ids(till.list("order=K"))).isEmpty();
    assertThat(ids(till.list("q=T&state=FAILED"))).isEmpty();
    assertThat(ids(till.list("q=T&from=2001-01-02"))).isEmpty();
    assertThat(stack.cli("payment", "show", "`T ").out()).contains(order, "125.00 CNY");
    assertThat(stack.cli("payment", "show", "PART").out()).contains(order);
    assertThat(stack.cli("payment", "list", "RT").out()).contains(order, "refund SUCCEEDED");
  }

  @Test
  void aNameThatItselfBeginsWithAMarkIsNotTakenForAnother() {
    Instant then = Instant.parse("2002-01-01T00:00:00Z");
    past.add(attempt("marked", then, "key", "`twin"), attempt("bare", then, "key", "twin"));

    assertThat(found("`twin ")).containsExactly("marked");
    assertThat(found("twin ")).containsExactly("bare");
  }

  @Test
  void aDayBeginsAndEndsAtMidnightInItsZone() {
    Instant midnight = Instant.parse("2003-06-01T16:00:00Z");
    Instant next = Instant.parse("2003-06-02T16:00:00Z");
    past.add(
        attempt("before", midnight.minusMillis(1)),
        attempt("first", midnight),
        attempt("last", next.minusMillis(1)),
        attempt("after", next));

    assertThat(ids(till.list("from=2003-06-02&to=2003-06-02&zone=Asia/Shanghai")))
        .containsExactly("last", "first");
    assertThat(
            stack
                .cli(
                    "payment",
                    "list",
                    "--from=2003-06-02",
                    "--to=2003-06-02",
                    "--zone=Asia/Shanghai")
                .out())
        .contains("2003-06-02 00:00:00 +08:00")
        .doesNotContain("before", "after");
  }

  @Test
  void pagesHoldEachMatchOnceAndInOrderThoughManyShareAMillisecond() {
    Random random = new Random(1);
    List<Change> all =
        IntStream.range(100, 300)
            .mapToObj(
                n ->
                    attempt(
                        "n" + n,
                        Instant.parse("2004-01-01T12:00:00Z").plusMillis(random.nextInt(9)),
                        "state",
                        List.of("SUCCEEDED", "FAILED", "CANCELLED").get(random.nextInt(3)),
                        "channel",
                        random.nextBoolean() ? "bank" : "wechat",
                        "identity",
                        random.nextBoolean() ? "north" : "",
                        random.nextInt(4) == 0 ? "kind" : "unused",
                        "refund",
                        random.nextInt(4) == 0 ? "conflict" : "unused",
                        "late_success"))
            .toList();
    past.add(all.stream());
    Map<String, Predicate<Payment>> filters =
        Map.of(
            "", one -> !one.isRefund(),
            "kind=payment,refund", one -> true,
            "kind=refund&channel=bank", one -> one.isRefund() && one.channel().equals("bank"),
            "state=failed,cancelled", one -> !one.isRefund() && !one.state().isPaid(),
            "kind=payment,refund&identity=north&channel=bank",
                one -> !one.identity().isEmpty() && one.channel().equals("bank"),
            "conflict=true&state=succeeded",
                one -> !one.isRefund() && one.conflictOpen() && one.state().isPaid());

    filters.forEach(
        (filter, matches) -> {
          List<String> expected =
              all.stream()
                  .map(Change::payment)
                  .filter(matches)
                  .sorted(
                      Comparator.comparing(Payment::createdMs)
                          .thenComparing(Payment::attempt)
                          .reversed())
                  .map(Payment::attempt)
                  .toList();
          List<String> listed = new ArrayList<>();
          String after = "";
          do {
            JsonNode page =
                till.list(
                    "from=2004-01-01&to=2004-01-02&zone=UTC&limit=7&after="
                        + after
                        + (filter.isEmpty() ? "" : "&" + filter));
            assertThat(page.path("total").asInt()).as(filter).isEqualTo(expected.size());
            listed.addAll(ids(page));
            after = page.path("next").asText();
          } while (!after.isEmpty());
          assertThat(listed).as(filter).hasSizeGreaterThan(7).isEqualTo(expected);
        });
  }

  @Test
  void theTotalSaysWhereCountingStopped() {
    Instant then = Instant.parse("2005-01-01T12:00:00Z");
    String year = "from=2005-01-01&to=2005-12-31&zone=UTC&channel=wechat";
    past.add(IntStream.range(0, 10_000).mapToObj(n -> attempt("many" + n, then.plusMillis(n))));
    assertThat(till.list(year).path("total").asInt()).isEqualTo(10_000);
    assertThat(till.list(year).has("total_capped")).isFalse();

    past.add(attempt("one-more", then, "state", "FAILED"));

    assertThat(till.list(year).path("total").asInt()).isEqualTo(10_000);
    assertThat(till.list(year).path("total_capped").asBoolean()).isTrue();
  }

  @Test
  void transactionNumbersThatWereOnlyInTimelinesAreCopiedInTheBackground() {
    try (Stack own = Stack.create(store.yaml())) {
      Instant then = Instant.parse("2006-01-01T00:00:00Z");
      PastPayments older = new PastPayments(own);
      older.add(
          IntStream.range(0, 1200)
              .mapToObj(n -> attempt("o" + n, then.plusMillis(n / 7), "reference", "\"T" + n)));
      older.write(sql -> sql.execute("DELETE FROM transaction_references"));
      own.startDaemon();

      eventually(() -> assertThat(new Till(own).list("q=x").has("indexing")).isFalse());

      assertThat(new Till(own).keys("q=%22T0")).containsExactly("o0");
      older.write(
          sql -> {
            assertThat(
                    sql.select("SELECT count(*) FROM transaction_references")
                        .mapTo(int.class)
                        .one())
                .isEqualTo(1200);
            sql.execute("UPDATE journal_state SET references_before_ms = ?", Long.MAX_VALUE);
          });
      assertThat(own.cli("payment", "show", "x").err()).contains("still being indexed");
    }
  }

  @Test
  void aBadParameterIsRefusedWithItsCause() {
    Map.of(
            "payments?from=2026-02-30",
            "from",
            "payments?from=2026-02-02&to=2026-02-01",
            "is after",
            "payments?after=nobody",
            "after",
            "payments?q=a%00b",
            "control characters",
            "payments?q=" + "x".repeat(256),
            "longer than",
            "payments/export?limit=5",
            "unknown parameter",
            "orders",
            "order or attempt",
            "orders?order=a&attempt=b",
            "neither")
        .forEach(
            (query, cause) -> {
              Answer answer = stack.api("GET", "/v1/" + query, null);
              assertThat(answer.status()).as(query).isEqualTo(400);
              assertThat(answer.json().path("detail").asText()).contains(cause);
            });
  }
}
