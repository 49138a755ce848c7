package dev.switchback.payment.sync;

import dev.switchback.payment.Change;
import dev.switchback.payment.LivePayments;
import dev.switchback.payment.Payment;
import dev.switchback.payment.PaymentsConfig;
import java.time.Clock;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * Moves changes from Redis's stream into the journal. It keeps no cursor: an entry leaves the
 * stream after its commit, and the journal skips one that comes twice, so it may be killed at any
 * point.
 */
public final class Drain {
  private static final int BATCH = 1000;

  private final LivePayments live;
  private final JournalLog log;
  private final Clock clock;
  private final Consumer<List<Change>> onCommit;

  public Drain(LivePayments live, JournalLog log, Clock clock, Consumer<List<Change>> onCommit) {
    this.live = live;
    this.log = log;
    this.clock = clock;
    this.onCommit = onCommit;
  }

  /** Returns whether that emptied the stream. */
  public boolean moveBatch(PaymentsConfig config) {
    long checks = log.checks();
    List<Change> changes = live.oldestChanges(BATCH);
    if (changes.isEmpty()) {
      return true;
    }
    onCommit.accept(
        log.append(changes, checks, clock.instant().plus(config.resolver().queryAfter().get(0))));
    Map<String, Payment> settled = new HashMap<>();
    for (Change change : changes) {
      if (change.payment().state().isSettled()) {
        settled.put(change.payment().attempt(), change.payment());
      }
    }
    live.journalled(changes.get(changes.size() - 1).entry(), settled.values(), config.retention());
    return changes.size() < BATCH;
  }
}
