package dev.switchback.system.journal;

import static dev.switchback.system.harness.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.switchback.system.harness.PostgresDatabase;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.Jdbi;

/** Holds the daemon inside a chosen statement in PostgreSQL, so that a fault can strike there. */
final class Stall implements AutoCloseable {
  private final Handle session;

  /** The statement is named as in a trigger, such as {@code INSERT ON outbox}. */
  Stall(PostgresDatabase database, String statement) {
    session = Jdbi.open(database.url());
    session.execute("SELECT pg_advisory_lock(1)");
    session.execute(
        "CREATE OR REPLACE FUNCTION stall() RETURNS trigger LANGUAGE plpgsql"
            + " AS 'BEGIN PERFORM pg_advisory_xact_lock(1); RETURN NULL; END'");
    session.execute(
        "CREATE OR REPLACE TRIGGER stall BEFORE " + statement + " EXECUTE FUNCTION stall()");
  }

  void awaitReached() {
    String waiting =
        """
        SELECT count(*) FROM pg_stat_activity
        WHERE datname = current_database() AND wait_event = 'advisory'
        """;
    eventually(() -> assertThat(session.select(waiting).mapTo(int.class).one()).isPositive());
  }

  @Override
  public void close() {
    session.close();
  }
}
