package dev.switchback.reconcile;

import java.time.LocalDate;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The stored runs: one for each channel and day. */
public interface Runs {
  String REPLACED = "a later run of this day has replaced this one";

  /** What a statement said of an order that a later day must know. An empty currency is its own. */
  record Carried(
      LocalDate day, String order, long payments, long oddRows, long refunded, String currency) {}

  /** A refund that a statement has a row for. A row that proves it has its number and was made. */
  record Listed(String attempt, boolean proven) {}

  record Stored(long id, Run run) {
    /** To be shown with the day's settings. */
    public Stored under(StatementDay day) {
      return new Stored(id, run.in(day.currency()));
    }
  }

  /** The new run stays unseen until it is finished. */
  long begin(String channel, LocalDate day);

  void add(long id, List<Difference> differences, List<Carried> carried, List<Listed> listed);

  Listings listings();

  /** A value that changes whenever another of the channel's days gets a run with rows. */
  long versionOfOtherDays(String channel, LocalDate day);

  /** Replaces the day's earlier run, if it {@link Run#replaces} that. */
  void finish(long id, Run run);

  /** The same if other days still have that version. If not, drops the run and returns false. */
  boolean finishUnlessOvertaken(long id, Run run, long versionOfOtherDays);

  /** Deletes what replaced and dropped runs have left. */
  void sweep();

  Optional<Stored> find(String channel, LocalDate day);

  /** The runs from that day on, by their day. */
  Map<LocalDate, Run> since(String channel, LocalDate day);

  /** By order: from the run with this id so far, and from the channel's earlier days. */
  Map<String, List<Carried>> carriedInto(
      long id, String channel, LocalDate day, Collection<String> orders);

  /** By attempt: in the run with this id so far, on the channel's earlier days, or on another's. */
  Map<String, Listed> listedRefunds(
      long id, String channel, LocalDate day, Collection<String> attempts);
}
