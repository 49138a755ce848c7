package dev.switchback.system.ledger;

import static dev.switchback.system.harness.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.switchback.sql.Database;
import dev.switchback.system.harness.PostgresDatabase;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class LedgerOnPostgresTest extends LedgerSuite {
  @Override
  String databaseYaml() {
    return PostgresDatabase.fresh().yaml();
  }

  /** With SQLite's one writer, the journal cannot be stalled while the ledger goes on. */
  @Test
  void aHoldWaitsForAConflictThatTheJournalDoesNotHaveYet() {
    String channel = pay("lagging");
    pay("current");

    try (Database database = new Database(stack.config().database())) {
      database
          .transact(
              sql -> {
                sql.execute("LOCK TABLE payments IN SHARE MODE");
                CompletableFuture<String> report =
                    CompletableFuture.supplyAsync(() -> reportAnotherAmount("lagging", channel));
                eventually(
                    () ->
                        assertThat(
                                stack
                                    .redis()
                                    .client()
                                    .xrange("hc:pay:journal", "-", "+")
                                    .toString())
                            .contains("amount_mismatch"));

                String hold = placeHold("lagging");
                awaitHold(placeHold("current"), "POSTED");
                assertStaysHeld(hold);
                return report;
              })
          .join();
    }
  }
}
