package dev.switchback.report;

import dev.switchback.reconcile.Run;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;

/** What a report reads in the journal. */
interface Books {
  /** The attempts begun in that time. A group of negative size corrects another. */
  List<Group> attempts(Instant start, Instant end);

  /** The attempts begun in that time while approval had shifted their route's shares. */
  List<Shifted> shifted(Instant start, Instant end);

  /** The stored run of each channel and day, both ends included. */
  List<Run> runs(LocalDate from, LocalDate to);
}
