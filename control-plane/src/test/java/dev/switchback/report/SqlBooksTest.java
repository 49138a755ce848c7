package dev.switchback.report;

import static org.assertj.core.api.Assertions.assertThat;

import dev.switchback.payment.PaymentState;
import dev.switchback.payment.ScratchJournal;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** ReportTest has the figures. This holds the queries to the indexes that were made for them. */
class SqlBooksTest {
  @Test
  void onlyUnusualAttemptsAreReadFromTheirRows(@TempDir Path folder) {
    try (ScratchJournal journal = ScratchJournal.in(folder)) {
      for (PaymentState state : PaymentState.values()) {
        assertThat(journal.plan(SqlBooks.usualSql(state), 0, 1))
            .anyMatch(step -> step.contains("COVERING INDEX payments_by_state (state=? AND"));
      }
      assertThat(journal.plan(SqlBooks.UNUSUAL, 0, 1))
          .anyMatch(step -> step.contains("INDEX payments_unusual (created_ms>?"))
          .anyMatch(step -> step.contains("claimant USING INDEX payments_by_reference"));
    }
  }

  @Test
  void shiftedAttemptsAreReadFromTheirIndexAlone(@TempDir Path folder) {
    try (ScratchJournal journal = ScratchJournal.in(folder)) {
      assertThat(journal.plan(SqlBooks.SHIFTED, 0, 1))
          .anyMatch(step -> step.contains("COVERING INDEX payments_shifted (created_ms>?"));
    }
  }
}
