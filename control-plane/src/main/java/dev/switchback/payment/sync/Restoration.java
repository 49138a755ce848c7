package dev.switchback.payment.sync;

import dev.switchback.crypto.Digests;
import dev.switchback.payment.Change;
import dev.switchback.payment.LivePayments;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Checks a Redis that is new, restarted or promoted against the journal, gives back what it lacks,
 * and only then lets payments in.
 *
 * <p>Each check is an epoch, named in both stores as {@code <journal>.<check>}. A Redis that has
 * the journal's epoch holds a prefix of the same history, and lacks at most the changes after its
 * last entry. Any other is given everything that it ought to hold.
 */
record Restoration(LivePayments live, JournalLog log) {
  private static final int BATCH = 500;

  /** The stream must have been drained. Returns how many attempts Redis lacked. */
  long restoreAndVerify(LivePayments.Instance redis, Duration retention) {
    String ticket = Objects.requireNonNull(redis.ticket());
    log.beginCheck();
    Optional<String> epoch = log.epoch();
    Batches batches = new Batches(ticket, retention);
    if (epoch.isPresent() && epoch.get().equals(redis.epoch())) {
      log.forEachRecordSince(Change.millisOf(redis.lastId()), batches);
    } else {
      long retainedSinceMs = redis.nowMs() - retention.toMillis();
      log.forEachUnfinishedRecordBefore(retainedSinceMs, batches);
      log.forEachRecordSince(retainedSinceMs, batches);
    }
    batches.flush();
    String journal = epoch.map(Restoration::journalOf).orElseGet(() -> Digests.randomHex(8));
    String next = journal + "." + Digests.randomHex(8);
    // Should the daemon die between these two, the epochs differ and the next check is a full one.
    log.beginEpoch(next);
    live.verify(ticket, next, log.newestEntryMs());
    return batches.restored;
  }

  /** Whether Redis was checked against another database, which then holds part of the journal. */
  boolean belongsToAnotherJournal(LivePayments.Instance redis) {
    return redis.isVerified()
        && redis.epoch() != null
        && !log.epoch().map(Restoration::journalOf).equals(Optional.of(journalOf(redis.epoch())));
  }

  private static String journalOf(String epoch) {
    return epoch.replaceFirst("\\..*", "");
  }

  private final class Batches implements Consumer<String> {
    private final String ticket;
    private final Duration retention;
    private final List<String> records = new ArrayList<>();
    private long restored;

    Batches(String ticket, Duration retention) {
      this.ticket = ticket;
      this.retention = retention;
    }

    @Override
    public void accept(String record) {
      records.add(record);
      if (records.size() == BATCH) {
        flush();
      }
    }

    void flush() {
      restored += live.restore(ticket, records, retention);
      records.clear();
    }
  }
}
