package dev.switchback.payment.sync;

import dev.switchback.payment.Change;
import dev.switchback.payment.Commits;
import dev.switchback.payment.Keeping;
import dev.switchback.payment.LivePayments;
import dev.switchback.payment.Payment;
import dev.switchback.payment.PaymentsConfig;
import java.time.Clock;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Moves changes from Redis's stream into the journal. It keeps no cursor: an entry leaves the
 * stream after its commit, and the journal skips one that comes twice, so it may be killed at any
 * point.
 */
record Drain(
    LivePayments live, JournalLog log, Clock clock, Commits commits, JournalMetrics metrics) {
  private static final Logger LOG = LoggerFactory.getLogger(Drain.class);
  private static final int BATCH = 1000;

  /** Returns whether that emptied the stream. */
  boolean moveBatch(PaymentsConfig config, Keeping keeping) {
    long checks = log.checks();
    List<Change> changes = live.oldestChanges(BATCH);
    if (changes.isEmpty()) {
      return true;
    }
    announce(
        log.append(changes, checks, clock.instant().plus(config.resolver().queryAfter().get(0))));
    Map<String, Payment> newest = new HashMap<>();
    changes.forEach(change -> newest.put(change.payment().attempt(), change.payment()));
    live.journalled(
        changes.get(0).entry(), changes.get(changes.size() - 1).entry(), newest.values(), keeping);
    // For those who wait for entries to leave the stream.
    commits.announce(List.of());
    return changes.size() < BATCH;
  }

  private void announce(List<Change> committed) {
    commits.announce(committed);
    for (Change change : committed) {
      metrics.count(change);
      if (change.isConflict()) {
        LOG.error(
            "conflict on {} at {}: {}",
            change.payment().name(),
            change.payment().channel(),
            change.step().detail());
      }
    }
  }
}
