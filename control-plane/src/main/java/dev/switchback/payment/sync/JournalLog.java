package dev.switchback.payment.sync;

import dev.switchback.Unavailable;
import dev.switchback.config.AmountUnit;
import dev.switchback.payment.Change;
import dev.switchback.payment.Payment;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/** The journal as the drain writes it and a restore reads it. */
public interface JournalLog {
  /**
   * Commits the changes with their events, and returns those that it did not have already.
   *
   * @param checks {@link #checks} from before the changes were read. If it has risen, Redis may
   *     have been restored without them, so they are refused with {@link Unavailable}.
   * @param firstQuery when to ask about the payments that now await news
   */
  List<Change> append(List<Change> changes, long checks, Instant firstQuery);

  /** How many checks of Redis have begun. */
  long checks();

  void beginCheck();

  /** Rewrites the records of format 1, unless that has been done. Returns how many it changed. */
  long upgrade(AmountUnit unit, Instant now);

  /** The name of the last check of Redis against this journal. */
  Optional<String> epoch();

  void beginEpoch(String epoch);

  long newestEntryMs();

  void forEachRecordSince(long entryMs, Consumer<Payment> record);

  /** The gateways that may hold claims which the journal lacks. */
  Set<String> gateways();

  void saveGateways(Set<String> names);
}
