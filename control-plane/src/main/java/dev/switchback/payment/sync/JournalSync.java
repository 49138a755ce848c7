package dev.switchback.payment.sync;

import dev.switchback.payment.Commits;
import dev.switchback.payment.LivePayments;
import dev.switchback.payment.PaymentsConfig;
import java.time.Clock;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The order in which the leader keeps the two stores in step. Redis's changes go to the journal
 * first. Only then is a Redis that may have lost writes restored from it.
 */
final class JournalSync {
  private static final Logger LOG = LoggerFactory.getLogger(JournalSync.class);

  private final LivePayments live;
  private final Drain drain;
  private final Restoration restoration;
  private final JournalMetrics metrics;
  private final boolean underSentinel;
  private final ReplicaWait replicaWait = new ReplicaWait();
  private @Nullable String comparedEpoch;

  JournalSync(
      LivePayments live,
      JournalLog log,
      Commits commits,
      JournalMetrics metrics,
      boolean underSentinel,
      Clock clock) {
    this.live = live;
    this.metrics = metrics;
    this.underSentinel = underSentinel;
    drain = new Drain(live, log, clock, commits, metrics);
    restoration = new Restoration(live, log);
  }

  /** Returns whether changes are left to drain at once. */
  boolean step(PaymentsConfig config) {
    LivePayments.Instance redis = live.instance();
    if (redis.backlog() > 0 && !drain.moveBatch(config)) {
      return true;
    }
    if (redis.isVerified()) {
      warnIfSplit(redis);
    } else if (!underSentinel || replicaWait.isOver(redis)) {
      long restored = restoration.restoreAndVerify(redis, config.retention());
      metrics.countRestored(restored);
      LOG.info("Redis is checked against the journal; attempts restored: {}", restored);
    }
    return false;
  }

  private void warnIfSplit(LivePayments.Instance redis) {
    if (Objects.equals(redis.epoch(), comparedEpoch)) {
      return;
    }
    boolean split = restoration.belongsToAnotherJournal(redis);
    comparedEpoch = redis.epoch();
    metrics.setSplit(split);
    if (split) {
      LOG.error(
          "Redis was checked against another database than this daemon's, so earlier payments are"
              + " missing here; all daemons of one Redis must share one database");
    }
  }
}
