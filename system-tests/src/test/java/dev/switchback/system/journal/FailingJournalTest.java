package dev.switchback.system.journal;

import static dev.switchback.system.harness.Eventually.eventually;
import static dev.switchback.system.routing.Routed.run;
import static dev.switchback.system.routing.Routed.status;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.switchback.harness.Program;
import dev.switchback.system.harness.Http;
import dev.switchback.system.harness.Link;
import dev.switchback.system.harness.PostgresDatabase;
import dev.switchback.system.harness.Stack;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.Jdbi;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Whatever stops the journal is named, and nothing is lost meanwhile. */
@Tag("slow")
class FailingJournalTest {
  @AutoClose private final Stack stack = Stack.create();
  private final Till till = new Till(stack);

  private void assertNamed(String cause, Program daemon) {
    eventually(
        Duration.ofMinutes(1),
        () ->
            assertThat(run(stack, "status").out())
                .contains("The journal fails on", cause, "behind; changes that wait in Redis: 2"));
    JsonNode status = status(stack);
    assertThat(status.at("/journal/lag_ms").asLong()).isPositive();
    assertThat(status.at("/daemons/0/journal_problem").asText()).isNotEmpty();
    daemon.awaitOutput(cause);
    assertThat(readiness(stack)).as("the only daemon stays in the load balancer").isEqualTo(200);
  }

  private void assertCaughtUp() {
    till.awaitStatus("waiting", "SUCCEEDED");
    eventually(
        () ->
            assertThat(run(stack, "status").out())
                .contains("Journal: nothing waits")
                .doesNotContain("fails"));
  }

  private static int readiness(Stack node) {
    return Http.get(node.admin("/readyz")).status();
  }

  @Test
  void aFileThatAnotherProcessHasLocked() {
    Program daemon = stack.spawnDaemon();
    try (Handle other = Jdbi.open(stack.config().database().url())) {
      other.execute("BEGIN IMMEDIATE");
      till.pay("waiting", "SUCCEEDED");
      assertNamed("database is locked", daemon);
      other.execute("ROLLBACK");
    }
    assertCaughtUp();
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "journal.db", "journal.db-wal"})
  void aDeletedFileTakesNoMoreAndARestartLosesNothing(String inDataDir) throws IOException {
    Program daemon = stack.spawnDaemon();
    till.pay("before", "SUCCEEDED");
    till.awaitDrained();
    Path deleted = stack.config().dataDir().resolve(inDataDir);
    // Moved first, so that a folder goes at one stroke.
    Files.move(deleted, stack.dir().resolve("trash"));
    assertThat(Program.run(stack.dir(), List.of("rm", "-r", "trash")).exit()).isZero();

    till.pay("waiting", "SUCCEEDED");

    assertNamed("deleted or replaced while it was open; its content is saved", daemon);
    assertThat(till.status("before")).as("reads go on").isEqualTo("SUCCEEDED");
    assertThat(stack.metric("switchback_database_up")).isZero();
    daemon.signal("TERM");
    daemon.awaitExit();
    stack.startDaemon();
    assertCaughtUp();
    assertThat(till.sources("before")).containsExactly("gateway", "answer");
  }

  @Test
  void aPostgresThatRefusesConnections() {
    PostgresDatabase database = PostgresDatabase.fresh();
    Program daemon = stack.configure(database.yaml()).spawnDaemon();
    database.refuseConnections();
    till.pay("waiting", "SUCCEEDED");

    assertNamed("not currently accepting connections", daemon);
    assertThat(run(stack, "status").out() + daemon.output()).doesNotContain("password=");

    database.acceptConnections();
    assertCaughtUp();
  }

  @Test
  void aPostgresWhoseOpenConnectionsStayReadOnly() {
    PostgresDatabase database = PostgresDatabase.fresh();
    Program daemon = stack.configure(database.yaml()).spawnDaemon();
    String alter = "ALTER DATABASE " + database.name();
    try (Handle admin = Jdbi.open(database.server().url("postgres"))) {
      admin.execute(alter + " SET default_transaction_read_only = on");
      database.refuseConnections();
      database.acceptConnections();
      till.pay("waiting", "SUCCEEDED");
      assertNamed("read-only transaction", daemon);
      admin.execute(alter + " RESET default_transaction_read_only");
    }
    assertCaughtUp();
  }

  @Test
  void aTableThatAnotherSessionHasLocked() {
    PostgresDatabase database = PostgresDatabase.fresh();
    Program daemon = stack.configure(database.yaml()).spawnDaemon();
    try (Handle other = Jdbi.open(database.url())) {
      other.begin().execute("LOCK TABLE payments IN SHARE MODE");
      till.pay("waiting", "SUCCEEDED");
      assertNamed("lock timeout", daemon);
      other.rollback();
    }
    assertCaughtUp();
  }

  @Test
  void aDaemonLeavesTheLoadBalancerOnlyWhileAnotherHasTheJournal() {
    PostgresDatabase database = PostgresDatabase.fresh();
    int port = URI.create(database.url().substring("jdbc:".length())).getPort();
    stack.configure(database.yaml()).startDaemon();
    Link link = Link.to(port);
    try (Stack cutOff =
        stack.sibling(database.yaml().replace(":" + port + "/", ":" + link.port() + "/"))) {
      try (link) {
        cutOff.startDaemon();
      }

      eventually(() -> assertThat(readiness(cutOff)).isEqualTo(503));
      eventually(() -> assertThat(run(stack, "status").out()).contains("Connection refused"));
      assertThat(readiness(stack)).isEqualTo(200);

      database.refuseConnections();
      eventually(() -> assertThat(readiness(cutOff)).isEqualTo(200));
      assertThat(readiness(stack)).isEqualTo(200);
    }
  }
}
