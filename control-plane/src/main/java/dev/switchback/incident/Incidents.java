package dev.switchback.incident;

import java.time.Instant;
import java.util.List;

/** The incidents on record. */
public interface Incidents {
  /** Those that overlap the period, which ends just before {@code end}. Oldest first. */
  List<Incident> during(Instant start, Instant end);
}
