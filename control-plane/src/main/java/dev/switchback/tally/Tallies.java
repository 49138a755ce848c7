package dev.switchback.tally;

import java.time.Instant;

/** Counts of what left no row in the journal. They are a few seconds behind the gateways. */
public interface Tallies {
  /** The grain is one second, by the gateways' clocks. Each that overlaps [from, to) counts. */
  Sum sum(String channel, Instant from, Instant to);
}
