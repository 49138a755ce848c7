package dev.switchback.system.incident;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.switchback.harness.Scratch;
import dev.switchback.incident.Incident;
import dev.switchback.incident.Incident.Amounts;
import dev.switchback.incident.SqlIncidents;
import dev.switchback.outbox.SqlOutbox;
import dev.switchback.payment.Change;
import dev.switchback.payment.Payment;
import dev.switchback.payment.Step;
import dev.switchback.payment.sync.SqlJournalLog;
import dev.switchback.sql.Database;
import dev.switchback.sql.DatabaseConfig;
import dev.switchback.system.harness.PostgresDatabase;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** The queries, on rows as the first release wrote them. Times count from a day's start. */
@ParameterizedClass
@ValueSource(strings = {"sqlite", "postgres"})
class StoredIncidentsTest {
  private static final Instant DAY = Instant.parse("2026-03-10T00:00:00Z");
  private static final long HOUR = 3_600_000;
  private static final String PAID = step("SUCCEEDED", "the backend answered 200");
  private static final String HUNG = step("UNKNOWN", "the gateway answered 504");
  private static final String MOVED =
      """
      {"event":"claim","source":"gateway","status":"IN_FLIGHT","channel":"bank"}
      {"event":"pin","source":"gateway","status":"IN_FLIGHT","channel":"alipay","detail":"not sent to bank"}
      """;

  private static Scratch scratch;
  private static Database database;
  @Parameter String store;

  @BeforeParameterizedClassInvocation
  static void open(String store) {
    scratch = Scratch.create();
    String url =
        store.equals("sqlite")
            ? "jdbc:sqlite:" + scratch.path().resolve("journal.db")
            : PostgresDatabase.fresh().url();
    database = new Database(new DatabaseConfig(url, null, null));
  }

  @AfterParameterizedClassInvocation
  static void close() {
    database.close();
    scratch.close();
  }

  @BeforeEach
  void empty() {
    execute("DELETE FROM payments");
    execute("DELETE FROM routing_events");
    execute("DELETE FROM route_faults");
    execute("DELETE FROM tallies");
  }

  @Test
  void ordersWhoseTriesSpanManyPagesAreEachCountedOnce() {
    outage("bank", HOUR + 500, 2 * HOUR);
    add("first", 2500, HOUR, "bank", "RELEASED", HUNG);
    add("second", 2500, HOUR + 2500, "bank", "RELEASED", HUNG);
    add("third", 1000, 30 * HOUR, "wechat", "SUCCEEDED", PAID);

    Incident incident = onlyIncident();

    assertThat(incident.from()).isEqualTo(DAY.plusMillis(HOUR));
    assertThat(List.of(incident.failed(), incident.recovered(), incident.lost()))
        .containsExactly(5000L, 2000L, 1500L);
    assertThat(incident.amounts())
        .containsExactly(new Amounts("CNY", 250_000, 0, 0, 100_000, 150_000, 0));
  }

  @Test
  void anOrderIsItsIdentitysAndAKeyStandsInWhereThereIsNone() {
    outage("bank", HOUR, 2 * HOUR);
    add("failed", 3, HOUR, "bank", "RELEASED", HUNG);
    add("paid", 3, HOUR + 10, "alipay", "SUCCEEDED", PAID);
    execute("UPDATE payments SET identity = 'other' WHERE attempt = 'paid1'");
    execute("UPDATE payments SET order_no = NULL, payment_key = 'k' WHERE order_no = 'order2'");
    execute("UPDATE payments SET order_no = NULL WHERE order_no = 'order3'");

    assertThat(onlyIncident())
        .extracting(Incident::failed, Incident::recovered, Incident::lost)
        .containsExactly(3L, 1L, 2L);
  }

  @Test
  void refundsAreNoPayments() {
    outage("bank", HOUR, 2 * HOUR);
    add("refund", 5, HOUR - 2, "bank", "UNKNOWN", HUNG);
    execute("UPDATE payments SET kind = 'refund', order_no = NULL, payment_key = NULL");

    assertThat(onlyIncident())
        .extracting(Incident::failed, Incident::from)
        .containsExactly(0L, DAY.plusMillis(HOUR));
  }

  @Test
  void theReroutedAreThoseThatMovedOrWereDivertedAndDidNotFailInAnotherIncident() {
    outage("bank", HOUR, 5 * HOUR);
    outage("wechat", 3 * HOUR, 4 * HOUR);
    add("moved", 2100, HOUR - 100, "alipay", "SUCCEEDED", MOVED + PAID);
    add("diverted", 30, 2 * HOUR - 115, "alipay", "SUCCEEDED", PAID);
    add("divertedOpen", 4, 4 * HOUR, "alipay", "UNKNOWN", HUNG);
    add("divertedInto", 2, 3 * HOUR, "wechat", "UNKNOWN", HUNG);
    add("divertedLater", 7, 5 * HOUR, "alipay", "SUCCEEDED", PAID);
    execute("UPDATE payments SET diverted_from = 'bank' WHERE attempt LIKE 'diverted%'");

    assertThat(incidents())
        .extracting(Incident::channel, Incident::rerouted, Incident::saved, Incident::failed)
        .containsExactly(tuple("bank", 2134L, 2130L, 0L), tuple("wechat", 0L, 0L, 2L));
  }

  @Test
  void aDivertedAttemptThatMovesOnToItsOwnChannelIsNoLongerRerouted() {
    outage("bank", HOUR, 2 * HOUR);
    journal(1, "alipay", ",\"diverted_from\":\"bank\"");
    assertThat(onlyIncident().rerouted()).isOne();

    journal(2, "bank", "");
    assertThat(onlyIncident().rerouted()).isZero();
  }

  @Test
  void anIncidentIsToldWholeOnEachDayThatItTouches() {
    outage("bank", -9 * HOUR, -8 * HOUR);
    outage("bank", -5 * HOUR, -4 * HOUR);
    outage("bank", -4 * HOUR + 1000, HOUR);
    add("yesterday", 1, -5 * HOUR, "bank", "UNKNOWN", HUNG);
    outage("wechat", 24 * HOUR + 1000, 25 * HOUR);
    add("tonight", 1, 24 * HOUR - 1000, "wechat", "UNKNOWN", HUNG);
    outage("alipay", 24 * HOUR, 25 * HOUR);

    assertThat(incidents())
        .extracting(Incident::channel, Incident::lengthMs, Incident::failed, Incident::periodOnly)
        .containsExactly(
            tuple("bank", 6 * HOUR, 1L, false), tuple("wechat", HOUR + 1000, 1L, false));
  }

  @Test
  void ofAChannelThatIsOutForDaysOnlyThePeriodIsCounted() {
    event("bank", -100 * HOUR, "ACTIVE", "DEGRADED");
    add("before", 5, -HOUR, "bank", "UNKNOWN", HUNG);
    add("within", 2, HOUR, "bank", "UNKNOWN", HUNG);

    assertThat(onlyIncident())
        .extracting(Incident::from, Incident::to, Incident::periodOnly, Incident::failed)
        .containsExactly(DAY.minus(Duration.ofHours(100)), null, true, 2L);
  }

  @Test
  void aFaultOnAQuietRouteBeginsWithItsFailuresHoweverWellABusyOneDoes() {
    routeFault("bank", HOUR + 500, 2 * HOUR);
    add("wallet", 6, HOUR, "bank", "PENDING", step("PENDING", "the backend answered 200"));
    execute("UPDATE payments SET route = 'quiet', record = '{\"health\":\"failure\"}'");
    add("card", 400, HOUR + 10, "bank", "SUCCEEDED", PAID);
    execute("UPDATE payments SET route = 'busy', order_no = attempt WHERE route IS NULL");
    routeFault("standby", HOUR + 500, 2 * HOUR);

    assertThat(onlyIncident())
        .extracting(Incident::from, Incident::failed, Incident::unknown)
        .containsExactly(DAY.plusMillis(HOUR), 6L, 6L);
  }

  @Test
  void aFailingRouteCountsAllOfItsUnguardedFailures() {
    routeFault("bank", 5000, HOUR);
    execute(
        "INSERT INTO tallies VALUES ('bank', ?, 'write_failed', '', 300, '1:100 3:100 5:100')",
        DAY.getEpochSecond());

    assertThat(onlyIncident().unguardedFailed()).isEqualTo(300);
  }

  @Test
  void faultsAndEjectionsThatRunIntoEachOtherAreOneIncidentAlsoFromBeyondTheDay() {
    routeFault("bank", -20 * HOUR, -15 * HOUR);
    outage("bank", -16 * HOUR, -10 * HOUR);
    routeFault("bank", -11 * HOUR, 2 * HOUR);
    outage("bank", HOUR, 3 * HOUR);
    add("early", 2, -19 * HOUR, "bank", "UNKNOWN", HUNG);
    add("both", 3, HOUR + 1, "bank", "UNKNOWN", HUNG);

    assertThat(onlyIncident())
        .extracting(Incident::lengthMs, Incident::failed)
        .containsExactly(23 * HOUR, 5L);
  }

  @Test
  void absurdAmountsAreCountedAndAddNothing() {
    outage("bank", HOUR, 2 * HOUR);
    add("failed", 11, HOUR, "bank", "UNKNOWN", HUNG);
    add("diverted", 11, HOUR, "alipay", "SUCCEEDED", PAID);
    execute("UPDATE payments SET amount = 999999999999999999");
    execute("UPDATE payments SET diverted_from = 'bank' WHERE channel = 'alipay'");

    assertThat(onlyIncident())
        .extracting(Incident::failed, Incident::saved, Incident::amounts)
        .containsExactly(11L, 11L, List.of());
  }

  private static void routeFault(String channel, long fromMs, long toMs) {
    execute(
        "INSERT INTO route_faults VALUES (?, 'wallet', ?, ?, 'ROUTE_FAILING', 'BACK')",
        channel,
        DAY.toEpochMilli() + fromMs,
        DAY.toEpochMilli() + toMs);
  }

  private static void journal(int rev, String channel, String more) {
    Payment payment =
        Payment.parse(
            """
            {"attempt":"a","key":"a","rev":%d,"channel":"%s","state":"IN_FLIGHT","created_ms":%d,"updated_ms":0%s}
            """
                .formatted(rev, channel, DAY.toEpochMilli() + HOUR, more));
    Step step = new Step(DAY, "claim", "gateway", null, payment.state(), channel, null, null, null);
    SqlJournalLog log = new SqlJournalLog(database, new SqlOutbox(database, List::of));
    log.append(List.of(new Change("1-" + rev, payment, step)), log.checks(), DAY);
  }

  private static Incident onlyIncident() {
    List<Incident> incidents = incidents();
    assertThat(incidents).hasSize(1);
    return incidents.get(0);
  }

  private static List<Incident> incidents() {
    return new SqlIncidents(database, () -> DAY.plusMillis(99 * HOUR))
        .during(DAY, DAY.plusMillis(24 * HOUR));
  }

  private static String step(String status, String detail) {
    return """
        {"event":"transition","source":"answer","from":"IN_FLIGHT","status":"%s","channel":"any","detail":"%s"}
        """
        .formatted(status, detail);
  }

  private static void outage(String channel, long fromMs, long toMs) {
    event(channel, fromMs, "ACTIVE", "DEGRADED");
    event(channel, toMs, "DEGRADED", "ACTIVE");
  }

  private static void event(String channel, long ms, String was, String state) {
    long atMs = DAY.toEpochMilli() + ms;
    String event =
        "{\"at_ms\":%d,\"channel\":\"%s\",\"was\":\"%s\",\"state\":\"%s\",\"reason\":\"\"}"
            .formatted(atMs, channel, was, state);
    int isBack = state.equals("ACTIVE") ? 1 : 0;
    execute("INSERT INTO routing_events VALUES (?, ?, 1, 0, ?, ?)", channel, atMs, isBack, event);
  }

  /** One attempt a millisecond, for the orders from 1. */
  private static void add(
      String name, int count, long fromMs, String channel, String state, String timeline) {
    execute(
        """
        WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < ?)
        INSERT INTO payments (attempt, payment_key, order_no, created_ms, channel, state, timeline,
          rev, identity, amount, currency, entry_ms, record)
        SELECT ? || n, ? || n, 'order' || n, ? + n - 1, ?, ?, ?, 2, '', 100, 'CNY', 0, '{}' FROM numbers
        """,
        count,
        name,
        name,
        DAY.toEpochMilli() + fromMs,
        channel,
        state,
        timeline);
  }

  private static void execute(String sql, Object... values) {
    database.write(handle -> handle.execute(sql, values));
  }
}
