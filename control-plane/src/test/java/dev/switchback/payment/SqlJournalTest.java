package dev.switchback.payment;

import static org.assertj.core.api.Assertions.assertThat;

import dev.switchback.json.Json;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SqlJournalTest {
  private static Change change(int number, PaymentState state) {
    Payment payment =
        Payment.parse(
            Json.write(
                Map.of(
                    "attempt",
                    "a" + number,
                    "rev",
                    1,
                    "key",
                    "k",
                    "channel",
                    "bank",
                    "state",
                    state,
                    "created_ms",
                    number,
                    "updated_ms",
                    number)));
    return new Change(
        number + "-0",
        payment,
        new Step(Instant.EPOCH, "transition", "answer", null, state, "bank", null, null, null));
  }

  @Test
  void aPaidAttemptIsFoundFirstHoweverManyWereReleasedAroundIt(@TempDir Path folder) {
    List<Change> changes =
        IntStream.rangeClosed(1, 400)
            .mapToObj(n -> change(n, n == 200 ? PaymentState.SUCCEEDED : PaymentState.RELEASED))
            .toList();
    try (ScratchJournal journal = ScratchJournal.in(folder)) {
      journal.log().append(changes, 0, Instant.EPOCH);

      assertThat(new SqlJournal(journal.database()).find(Target.key("", "k")))
          .extracting(Payment::attempt)
          .hasSize(100)
          .startsWith("a200", "a400", "a399");
    }
  }
}
