package dev.switchback.report;

import static org.assertj.core.api.Assertions.assertThat;

import dev.switchback.payment.PaymentState;
import dev.switchback.payment.ScratchJournal;
import dev.switchback.sql.Database;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** ReportTest has the figures. This holds the queries to the indexes that were made for them. */
class SqlBooksTest {
  private static List<String> plan(Database database, String sql) {
    return database.read(
        handle ->
            handle
                .select("EXPLAIN QUERY PLAN " + sql, 0, 1)
                .map((row, context) -> row.getString("detail"))
                .list());
  }

  @Test
  void onlyUnusualAttemptsAreReadFromTheirRows(@TempDir Path folder) {
    try (ScratchJournal journal = ScratchJournal.in(folder)) {
      Database database = journal.database();
      for (PaymentState state : PaymentState.values()) {
        assertThat(plan(database, SqlBooks.usualSql(state)))
            .anyMatch(step -> step.contains("COVERING INDEX payments_by_state (state=? AND"));
      }
      assertThat(plan(database, SqlBooks.UNUSUAL))
          .anyMatch(step -> step.contains("INDEX payments_unusual (created_ms>?"))
          .anyMatch(step -> step.contains("claimant USING INDEX payments_by_reference"));
    }
  }

  @Test
  void shiftedAttemptsAreReadFromTheirIndexAlone(@TempDir Path folder) {
    try (ScratchJournal journal = ScratchJournal.in(folder)) {
      assertThat(plan(journal.database(), SqlBooks.SHIFTED))
          .anyMatch(step -> step.contains("COVERING INDEX payments_shifted (created_ms>?"));
    }
  }
}
