package dev.switchback.system.journal;

import static dev.switchback.system.harness.ShiftedPayments.routeId;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.switchback.harness.Program;
import dev.switchback.json.Json;
import dev.switchback.report.SqlBooks;
import dev.switchback.sql.Database;
import dev.switchback.system.harness.ShiftedPayments;
import dev.switchback.system.harness.Stack;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The report's estimate of what routing by approval gained. */
class ReportGainTest {
  private static final String DAY = "2026-01-10";
  private static final String NEXT_DAY = "2026-01-11";
  private static final Instant MIDNIGHT = Instant.parse(NEXT_DAY + "T00:00:00Z");

  @AutoClose
  private final Stack stack =
      Stack.create(
          """
          channels: {wechat: {}, bank: {}}
          payments: {order_field: order}
          routes:
            - {name: cards, match: {path: /cards}, action: pay, prefer: approval}
            - {name: wallet, match: {path: /wallet}, action: pay, prefer: approval}
            - {name: plain, match: {path: /plain}, action: pay}
          """);

  private Program.Result report(Object from, Object to, String... options) {
    Stream<String> days = Stream.of("report", "--from=" + from, "--to=" + to, "--zone=UTC");
    Program.Result result =
        stack.cli(Stream.concat(days, Stream.of(options)).toArray(String[]::new));
    assertThat(result.exit()).as(result.err()).isZero();
    return result;
  }

  private ShiftedPayments cards(Instant created) {
    return new ShiftedPayments(stack, routeId(stack, "cards"), created);
  }

  @ParameterizedTest
  @EnumSource
  void aRoutesGainIsEstimatedFromItsShiftedAttemptsOfThePeriod(Store store) {
    stack.configure(store.yaml()).startDaemon();
    cards(MIDNIGHT.minusMillis(1)).add(8820, "SUCCEEDED", 510).add(40, "FAILED", 25_000);
    cards(MIDNIGHT).add(160, "SUCCEEDED", 25_000).add(900, "FAILED", 510).add(80, "CANCELLED", 510);
    cards(MIDNIGHT.plusSeconds(86_400)).add(50, "FAILED", 25_000);
    new ShiftedPayments(stack, "0a1b2c3d", MIDNIGHT).add(9, "FAILED", 25_000);

    JsonNode report = report(DAY, NEXT_DAY, "--json").json();

    assertThat(report.path("approval_gain"))
        .isEqualTo(
            Json.tree(
                """
                [{"route": "cards", "configured": true, "attempts": 10000, "succeeded": 8980,
                  "explored": 200, "estimated_gain": 480, "margin": 273, "estimate": true},
                 {"route": "0a1b2c3d", "configured": false, "attempts": 9, "succeeded": 0,
                  "explored": 9, "estimate": true}]
                """));
    assertThat(report.path("unshifted_routes")).hasToString("[\"wallet\"]");
    assertThat(report(DAY, NEXT_DAY).out())
        .containsIgnoringWhitespaces(
            "cards 10000 8980 +480 (+4.8 points) +207 to +753",
            "The gain is an estimate",
            "wallet: approval shifted no guarded payment");
  }

  @ParameterizedTest
  @EnumSource
  void onlyAttemptsThatWereClaimedWithAShareRatioCount(Store store) {
    stack.configure(store.yaml()).startDaemon();
    LocalDate today = LocalDate.now(ZoneOffset.UTC);
    Till till = new Till(stack);
    String cards = routeId(stack, "cards");
    till.pay("by-weight", "SUCCEEDED", "route", cards);
    assertThat(report(today, today.plusDays(1), "--json").json().path("approval_gain"))
        .hasToString("[]");

    till.pay("paid", "SUCCEEDED", "route", cards, "share_ratio", 510);
    till.pay("open", "PENDING", "route", cards, "share_ratio", 25_000);
    till.awaitDrained();

    assertThat(report(today, today.plusDays(1), "--json").json().at("/approval_gain/0").toString())
        .contains("\"attempts\":2,\"succeeded\":1,\"explored\":1");
  }

  /** SqlBooksTest holds SQLite to the same. */
  @Test
  void postgresAnswersFromTheIndexAlone() {
    stack.configure(Store.POSTGRES.yaml()).startDaemon();
    cards(MIDNIGHT).addAGainOf480();
    cards(MIDNIGHT.minusMillis(1)).add(500, "SUCCEEDED", 510);

    try (Database database = new Database(stack.config().database())) {
      // As autovacuum does within minutes. Until then PostgreSQL must also look at each row.
      database.read(handle -> handle.execute("VACUUM ANALYZE payments"));
      List<String> plan =
          database.read(
              handle ->
                  handle
                      .select("EXPLAIN " + SqlBooks.SHIFTED, 0, MIDNIGHT.toEpochMilli())
                      .mapTo(String.class)
                      .list());
      assertThat(plan).anyMatch(step -> step.contains("Index Only Scan using payments_shifted"));
    }
  }
}
