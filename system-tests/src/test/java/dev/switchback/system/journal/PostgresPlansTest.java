package dev.switchback.system.journal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.switchback.outbox.SqlOutbox;
import dev.switchback.payment.SqlLane;
import dev.switchback.sql.Database;
import dev.switchback.system.harness.Stack;
import java.time.Instant;
import java.util.List;
import org.jdbi.v3.core.Handle;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class PostgresPlansTest {
  // Each route and each channel is common, and no refund has gone to the bank.
  private static final String PAYMENTS =
      """
      INSERT INTO payments (attempt, rev, identity, route, channel, state, created_ms, entry_ms, record, timeline)
      SELECT 'a' || n, 2, '', CASE WHEN n % 4 = 0 THEN 'refunds' ELSE 'pay' END,
        CASE WHEN n % 2 = 0 THEN 'wechat' ELSE 'bank' END, 'SUCCEEDED', n, n, repeat('x', 500), ''
      FROM generate_series(1, 5000) AS n
      """;

  @AutoClose private final Stack stack = Stack.create("channels: {wechat: {}, bank: {}}");

  @Test
  void theNewestOfAnUnusedLaneAreNotSoughtInTheWholeJournal() {
    stack.configure(Store.POSTGRES.yaml());
    try (Database database = new Database(stack.config().database())) {
      database.write(handle -> handle.execute(PAYMENTS + "; ANALYZE payments"));

      assertThat(database.<String>read(PostgresPlansTest::plan))
          .contains("using payments_by_route")
          .doesNotContain("Sort");
    }
  }

  @Test
  void noPlanForAnEmptyOutboxIsKeptForABacklog() {
    stack.configure(Store.POSTGRES.yaml());
    try (Database database = new Database(stack.config().database())) {
      SqlOutbox outbox = new SqlOutbox(database, () -> List.of("shop"));
      for (int look = 0; look < 20; look++) {
        outbox.due("shop", "http://127.0.0.1", Instant.EPOCH, 32);
      }

      String sql = "SELECT statement FROM pg_prepared_statements";
      List<String> kept = database.read(handle -> handle.select(sql).mapTo(String.class).list());
      assertThat(kept)
          .anyMatch(statement -> statement.contains("pauses_until_ms"))
          .noneMatch(statement -> statement.contains("due_ms"));
    }
  }

  private static String plan(Handle handle) {
    String sql =
        "EXPLAIN SELECT kind FROM payments WHERE route = 'refunds' AND %s %s LIMIT 1"
            .formatted(SqlLane.CHANNEL, SqlLane.NEWEST_FIRST);
    return String.join("\n", handle.select(sql, "bank", "bank").mapTo(String.class).list());
  }
}
