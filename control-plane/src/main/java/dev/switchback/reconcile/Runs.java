package dev.switchback.reconcile;

import java.time.LocalDate;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The stored runs: one for each channel and day. */
public interface Runs {
  /** What a statement said of an order that a later day must know. */
  record Carried(String order, long payments, long refunded) {}

  record Stored(long id, Run run) {}

  /** The new run stays unseen until it is finished. */
  long begin(String channel, LocalDate day);

  void add(long id, List<Difference> differences, List<Carried> carried);

  /** Replaces the day's earlier run, unless that is complete and this one is not. */
  void finish(long id, Run run);

  Optional<Stored> find(String channel, LocalDate day);

  /** The runs from that day on, by their day. */
  Map<LocalDate, Run> since(String channel, LocalDate day);

  /** Summed over the days before this one, by order. */
  Map<String, Carried> carriedInto(String channel, LocalDate day, Collection<String> orders);
}
