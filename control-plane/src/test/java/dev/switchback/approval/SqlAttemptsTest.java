package dev.switchback.approval;

import static org.assertj.core.api.Assertions.assertThat;

import dev.switchback.approval.Attempts.Lane;
import dev.switchback.payment.WithStores;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class SqlAttemptsTest extends WithStores {
  private static void succeed(String route, int count, long fromMs, long tookMs) {
    String sql =
        """
        WITH RECURSIVE times(at) AS (SELECT ? UNION ALL SELECT at + 1 FROM times LIMIT ?)
        INSERT INTO payments
          (attempt, rev, identity, route, channel, state, created_ms, succeeded_ms, entry_ms, record, timeline)
        SELECT at, 1, '', ?, 'bank', 'SUCCEEDED', at, at + ?, at, '', '' FROM times
        """;
    journal.database().write(handle -> handle.execute(sql, fromMs, count, route, tookMs));
  }

  @Test
  void aThinRouteHasItsOwnTimesBesideABusyOneOnItsChannel() {
    succeed("thin", 20, 0, 7);
    succeed("thin", 1, 100, 9);
    succeed("busy", 600, 1000, 3);
    SqlAttempts attempts = new SqlAttempts(journal.database());

    assertThat(attempts.millisToSucceed(new Lane("thin", "bank"))).hasSize(21).startsWith(9L, 7L);
    assertThat(attempts.millisToSucceed(new Lane("busy", "bank"))).hasSize(500).containsOnly(3L);
  }

  @Test
  void eachQuestionIsAnsweredFromItsIndex() {
    Map.of(
            SqlAttempts.BEGUN, "payments_by_route",
            SqlAttempts.OLDEST_OPEN, "payments_by_route",
            SqlAttempts.TO_SUCCEED, "payments_succeeded",
            SqlAttempts.TO_SUCCEED_IF_THIN, "payments_by_route")
        .forEach(
            (sql, index) ->
                assertThat(plan(sql))
                    .filteredOn(step -> step.matches("\\w+ payments\\b.*"))
                    .singleElement()
                    .asString()
                    .contains(" INDEX " + index + " "));
  }

  private static List<String> plan(String sql) {
    int parameters = (int) sql.chars().filter(letter -> letter == '?').count();
    return journal.plan(sql, Collections.nCopies(parameters, 0).toArray());
  }
}
