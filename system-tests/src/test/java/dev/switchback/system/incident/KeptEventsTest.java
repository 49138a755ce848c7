package dev.switchback.system.incident;

import static dev.switchback.system.harness.Eventually.consistently;
import static dev.switchback.system.harness.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.switchback.incident.Incident;
import dev.switchback.incident.Incident.Cause;
import dev.switchback.incident.Incident.Ending;
import dev.switchback.sql.Database;
import dev.switchback.system.harness.PostgresDatabase;
import dev.switchback.system.harness.Stack;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.StreamEntryID;

/** The journal keeps the routing events, whatever happens to Redis and to the daemons. */
class KeptEventsTest {
  private static final String STREAM = "hc:routing:events";

  @AutoClose private final Stack stack = Stack.create();

  @Test
  void eventsFromWhileNoDaemonRanAreKeptOnceThroughAChangeOfLeader() {
    stack.configure(PostgresDatabase.fresh().yaml());
    run("degrade", "bank", "--reason", "ticket 7");
    run("restore", "bank");
    stack.startDaemon();
    eventually(() -> assertThat(kept()).isEqualTo(2));

    try (Stack other = stack.sibling("").startDaemon()) {
      run("degrade", "wechat", "--reason", "ticket 8");
      assertThat(Reports.incidents(other))
          .extracting(Incident::channel, Incident::cause, Incident::reason, Incident::ending)
          .containsExactly(
              tuple("bank", Cause.OPERATOR, "ticket 7", Ending.BACK),
              tuple("wechat", Cause.OPERATOR, "ticket 8", Ending.ONGOING));
      assertThat(Reports.json(other).at("/1/to").isNull()).isTrue();

      stack.stopDaemon();
      run("restore", "wechat");
      eventually(() -> assertThat(kept()).isEqualTo(4));
      assertThat(endings(other)).containsExactly(Ending.BACK, Ending.BACK);
    }
  }

  @Test
  void theEventsThatTheFirstReleaseLeftAreKept() {
    long atMs = System.currentTimeMillis() - 600_000;
    String event =
        """
        {"at_ms":%d,"channel":"bank","was":"%s","state":"%s","from":"bank","to":"wechat","reason":"x"}
        """;
    leave(event.formatted(atMs, "ACTIVE", "DEGRADED"));
    leave(event.formatted(atMs + 90_000, "RAMPING", "ACTIVE"));

    assertThat(Reports.incidents(stack.startDaemon()))
        .extracting(Incident::cause, Incident::lengthMs)
        .containsExactly(tuple(Cause.PROBES, 90_000L));
  }

  @Test
  void anIncidentOutlastsARedisThatIsDownAndComesBackEmpty() {
    stack.startDaemon();
    run("degrade", "bank", "--reason", "ticket 7");
    assertThat(endings(stack)).containsExactly(Ending.ONGOING);

    stack.redis().kill();
    assertThat(endings(stack)).containsExactly(Ending.ONGOING);
    stack.redis().restartEmpty();
    eventually(() -> assertThat(kept()).isEqualTo(2));
    consistently(
        Duration.ofSeconds(4), () -> assertThat(endings(stack)).containsExactly(Ending.ONGOING));

    run("restore", "bank");
    assertThat(endings(stack)).containsExactly(Ending.BACK);
  }

  @Test
  void anIncidentWhoseEndWasLostEndsWhenItsChannelIsFoundBack() {
    stack.startDaemon();
    run("degrade", "bank", "--reason", "ticket 7");
    eventually(() -> assertThat(kept()).isOne());
    stack.stopDaemon();
    run("restore", "bank");
    assertThat(stack.redis().client().del(STREAM)).isOne();

    stack.startDaemon();

    eventually(() -> assertThat(endings(stack)).containsExactly(Ending.UNRECORDED));
  }

  @Test
  void anIncidentEndsWhenItsChannelLeavesTheConfiguration() {
    stack.startDaemon();
    run("degrade", "bank", "--reason", "contract ended");
    stack.stopDaemon();

    stack.configure("channels: {bank: null}").startDaemon();

    eventually(() -> assertThat(endings(stack)).containsExactly(Ending.REMOVED));
  }

  private static List<Ending> endings(Stack node) {
    return Reports.incidents(node).stream().map(Incident::ending).toList();
  }

  private void leave(String event) {
    stack.redis().client().xadd(STREAM, StreamEntryID.NEW_ENTRY, Map.of("event", event));
  }

  private void run(String... command) {
    var result = stack.cli(command);
    assertThat(result.exit()).as(result.toString()).isZero();
  }

  /** Asks no daemon, which would copy the events first. */
  private int kept() {
    try (Database database = new Database(stack.config().database())) {
      return database.read(
          sql -> sql.select("SELECT count(*) FROM routing_events").mapTo(int.class).one());
    }
  }
}
