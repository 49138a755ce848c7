package dev.switchback.payment;

import dev.switchback.Unavailable;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The state machine in Redis, and its stream of changes that the journal does not have yet. */
public interface LivePayments {
  /**
   * This Redis, as it is now.
   *
   * @param ticket present while it awaits a check; a restart or a flush makes it stale
   * @param epoch the name of the last check that its data went through
   * @param syncingReplicas those connected but not yet online; absent if it was promoted
   * @param oldestMs when the oldest entry that is not journalled was written
   */
  record Instance(
      @Nullable String ticket,
      @Nullable String epoch,
      @Nullable Integer syncingReplicas,
      String lastId,
      long backlog,
      @Nullable Long oldestMs,
      long nowMs) {
    public boolean isVerified() {
      return ticket == null;
    }

    public Duration lag() {
      return Duration.ofMillis(oldestMs == null ? 0 : Math.max(0, nowMs - oldestMs));
    }
  }

  /** Like every call about one payment, throws {@link Unavailable} while Redis awaits a check. */
  Outcome observe(Observation observation);

  /** For an attempt that was found in the journal, and that Redis may have forgotten. */
  Outcome observe(Observation observation, Payment journalled);

  /** For news that matches nothing in the journal either. */
  Outcome observeUnseen(Observation observation);

  Optional<Payment> lookUp(String attempt);

  /** Returns how many leases ended. */
  int endLeases(int limit);

  List<Change> oldestChanges(int limit);

  Optional<String> newestEntry();

  boolean holdsEntriesThrough(String entry);

  /** Drops the stream up to the entry, and starts the retention of the settled payments. */
  void journalled(String throughEntry, Collection<Payment> settled, Duration retention);

  /** Takes an open payment out of Redis, unless it has changed since. It stays locked. */
  void letGo(Payment journalled);

  Instance instance();

  /** Returns how many records Redis lacked. Throws {@link Unavailable} for a stale ticket. */
  int restore(String ticket, List<String> records, Duration retention);

  /** Lets payments in again. Later entries will be newer than {@code floorMs}. */
  void verify(String ticket, String epoch, long floorMs);
}
