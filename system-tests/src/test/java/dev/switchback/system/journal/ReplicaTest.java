package dev.switchback.system.journal;

import static dev.switchback.system.harness.Eventually.consistently;
import static dev.switchback.system.harness.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.switchback.harness.Program;
import dev.switchback.system.harness.Answer;
import dev.switchback.system.harness.Http;
import dev.switchback.system.harness.PostgresDatabase;
import dev.switchback.system.harness.ReplicatedDatabase;
import dev.switchback.system.harness.Reply;
import dev.switchback.system.harness.Stack;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Which reads go to a real streaming replica, and what they say of it. */
@Tag("slow")
class ReplicaTest {
  private static final String LAG = "switchback_replica_lag_seconds";
  private static final String UP = "switchback_replica_up";

  private final ReplicatedDatabase database = new ReplicatedDatabase();
  private final Stack stack = Stack.create(database.yaml());
  private final Till till = new Till(stack);

  @AfterEach
  void stop() {
    try (database) {
      stack.close();
    }
  }

  private void start() {
    stack.startDaemon();
    awaitState("CURRENT");
  }

  private void awaitState(String state) {
    eventually(() -> assertThat(replica().path("state").asText()).isEqualTo(state));
  }

  private JsonNode replica() {
    return till.list("").path("replica");
  }

  private Answer get(String path) {
    return stack.api("GET", path, null);
  }

  private String checked() {
    Program.Result check = stack.cli("check", "--live");
    assertThat(check.out() + check.err()).doesNotContain(ReplicatedDatabase.PASSWORD);
    return check.out().lines().filter(line -> line.contains("read_url")).findAny().orElseThrow();
  }

  private void assertRefused(String cause) {
    for (String path : List.of("/v1/payments", "/v1/payments/export", "/v1/report")) {
      eventually(
          () -> {
            Answer answer = get(path);
            assertThat(answer.status()).as(path).isEqualTo(503);
            assertThat(answer.text()).contains("the read replica", cause);
          });
    }
    eventually(() -> assertThat(stack.metric(UP)).isZero());
    assertThat(checked()).startsWith("failure").contains(cause);
  }

  @Test
  void anIdleReplicaIsNotBehindAndShowsWhatWasJustPaid() {
    start();
    till.pay("first", "SUCCEEDED");
    eventually(() -> assertThat(till.keys("")).containsExactly("first"));

    consistently(
        Duration.ofSeconds(3),
        () -> assertThat(replica()).hasToString("{\"state\":\"CURRENT\",\"behind_ms\":0}"));

    assertThat(till.list("").path("current").asBoolean()).isTrue();
    assertThat(stack.metric(LAG)).isZero();
    assertThat(stack.metric(UP)).isOne();
    assertThat(stack.cli("payment", "list").out()).contains("replica is current (0s behind)");
    assertThat(get("/v1/payments/export").headers("X-Warning")).isEmpty();
    assertThat(checked()).startsWith("ok").contains("is current");
  }

  @Test
  void searchesExportsAndReportsReadAPausedReplicaAndSaySo() {
    start();
    till.pay("before", "SUCCEEDED");
    eventually(() -> assertThat(till.keys("")).containsExactly("before"));
    database.pauseReplay();
    assertThat(till.list("").path("current").asBoolean()).as("even with nothing new").isFalse();
    till.pay("after", "SUCCEEDED");
    till.awaitDrained();

    assertThat(till.keys("")).containsExactly("before");
    assertThat(till.keys("q=after")).isEmpty();
    assertThat(till.keys("primary=true")).containsExactly("after", "before");
    eventually(() -> assertThat(replica().path("behind_ms").asLong()).isBetween(1000L, 60_000L));
    eventually(() -> assertThat(stack.metric(LAG)).isBetween(1.0, 60.0));
    JsonNode report = get("/v1/report").json();
    assertThat(report.at("/replica/state").asText()).isEqualTo("PAUSED");
    assertThat(report.path("current").asBoolean()).isFalse();
    assertThat(report.path("channels").valueStream().map(one -> one.path("succeeded").asInt()))
        .containsOnlyOnce(1);
    String paused = "has paused its replay, and it is up to";
    Program.Result export = stack.cli("payment", "export");
    assertThat(export.out()).contains("before").doesNotContain("after");
    assertThat(export.err()).contains(paused);
    assertThat(stack.cli("payment", "export", "--primary").out()).contains("before", "after");
    assertThat(stack.cli("payment", "list").out()).contains(paused).doesNotContain("Redis");
    assertThat(stack.cli("report").out()).contains(paused);
    assertThat(stack.cli("report", "--csv").err()).contains(paused);
    assertThat(checked()).startsWith("warning").contains("paused");

    database.resumeReplay();
    awaitState("CURRENT");
    assertThat(till.keys("")).containsExactly("after", "before");
  }

  @Test
  void noDecisionAboutMoneyStartsFromTheReplica() {
    stack.configure(StatusService.URLS).configure(Accountant.SETTINGS);
    StatusService service = new StatusService(stack.backend());
    start();
    String first = till.pay("retried", "UNKNOWN");
    till.awaitStatus("retried", "UNKNOWN");
    database.pauseReplay();
    till.resolve(first, "FAILED");
    String retry = till.pay("retry", "UNKNOWN", "order", "order-retried");
    till.pay("abandoned", "PENDING");
    service.onClose("abandoned", () -> Reply.says("CANCELLED"));
    till.awaitDrained();
    assertThat(till.keys("state=UNKNOWN")).as("on the replica").containsExactly("retried");

    assertThat(get("/v1/payments/" + first).json().path("status").asText()).isEqualTo("FAILED");
    JsonNode order = get("/v1/orders?order=order-retried").json();
    assertThat(order.at("/attempts/0/attempt").asText()).isEqualTo(retry);
    assertThat(order.path("current").asBoolean()).isTrue();
    assertThat(stack.cli("payment", "show", "order-retried").out()).contains(retry);
    Program.Result resolved =
        stack.cli("payment", "resolve", "order-retried", "--status=succeeded", "--reason=seen");
    assertThat(resolved.exit()).as(resolved.err()).isZero();
    assertThat(get("/v1/payments/" + retry).json().path("status").asText()).isEqualTo("SUCCEEDED");
    Program.Result cancelled = stack.cli("payment", "cancel", "abandoned", "--reason=asked");
    assertThat(cancelled.out()).as(cancelled.err()).contains("CANCELLED");

    Accountant accountant = new Accountant(stack);
    accountant.pay("billed", "SUCCEEDED", "2024-03-01");
    assertThat(accountant.differences("2024-03-01", "billed,100;stray,5")).hasSize(1);
    assertThat(get("/v1/reconciliations/bank/2024-03-01").text()).contains("stray");
  }

  @Test
  void aReplicaThatIsCutOffNeverClaimsToBeCurrent() {
    start();
    database.dropTheLinkSilently();
    till.pay("unsent", "SUCCEEDED");
    till.awaitDrained();
    assertThat(replica().path("state").asText()).isEqualTo("BEHIND");
    assertThat(replica().path("behind_ms").asLong()).isPositive();

    database.closeTheLink();
    awaitState("CUT_OFF");

    stack.stopDaemon();
    stack.startDaemon();
    eventually(() -> assertThat(replica()).hasToString("{\"state\":\"CUT_OFF\"}"));
    assertThat(stack.cli("payment", "list").out()).contains("its lag is UNKNOWN");
    assertThat(Http.get(stack.admin("/metrics")).text()).contains(LAG + " NaN");
  }

  @Test
  void withTheReplicaDownTheDaemonStartsAndOnlyNamesAreLookedUpOnThePrimary() {
    database.replica().kill();
    stack.startDaemon();
    till.pay("paid", "SUCCEEDED");

    assertRefused("does not answer");
    assertThat(till.keys("q=paid")).containsExactly("paid");
    assertThat(till.list("order=order-paid").has("replica")).isFalse();
    assertThat(stack.cli("payment", "list", "--primary").out()).contains("order-paid");
    assertThat(get("/readyz").status()).isEqualTo(200);

    database.replica().restart();
    awaitState("CURRENT");
  }

  @Test
  void aReplicaThatLacksAMigrationIsNeitherReadNorMigrated() {
    database.pauseReplay();
    stack.startDaemon();

    assertRefused("has not yet replayed the newest migration");

    database.resumeReplay();
    awaitState("CURRENT");
  }

  @Test
  void anotherDatabaseIsNeitherReadNorMigrated() {
    PostgresDatabase other = PostgresDatabase.fresh();
    stack.configure("database: {read_url: '%s'}".formatted(other.url())).startDaemon();

    assertRefused("is not a streaming replica of");
    assertThat(other.tables()).isEmpty();
  }

  @Test
  void anotherSchemaIsNotRead() {
    stack.configure("database: {read_url: '%s?currentSchema=other'}".formatted(database.readUrl()));
    stack.startDaemon();

    assertRefused("leads to another schema");
  }

  @Test
  void aPromotedReplicaIsReadAgainOnceItIsThePrimary() {
    start();
    database.promote();

    assertRefused("was promoted");

    stack.stopDaemon();
    stack.configure("database: {url: '%s'}".formatted(database.readUrl()));
    start();
  }
}
