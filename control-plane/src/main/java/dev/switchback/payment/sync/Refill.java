package dev.switchback.payment.sync;

import dev.switchback.config.AmountUnit;
import dev.switchback.crypto.Digests;
import dev.switchback.payment.Instance;
import dev.switchback.payment.Keeping;
import dev.switchback.payment.LivePayments;
import dev.switchback.payment.Partition.Restored;
import dev.switchback.payment.Payment;
import dev.switchback.payment.Round;
import java.time.Clock;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Gives a Redis that is new, restarted or promoted what it lacks of the journal, newest first.
 * Payments resume after the first page, and until the last one each claim asks the journal.
 *
 * <p>Each check is an epoch, named in both stores as {@code <journal>.<check>}. A Redis that has
 * the journal's epoch holds a prefix of the same history, and lacks at most the changes after its
 * last entry. Any other is given every record, or the digests of those past their retention.
 */
record Refill(LivePayments live, CheckLog log, JournalMetrics metrics, Clock clock) {
  private static final Logger LOG = LoggerFactory.getLogger(Refill.class);

  /** Enough for what most failovers lose, and for the attempts whose answers are waiting. */
  static final int FIRST_PAGE = 1000;

  /** Large, since under load a turn comes seldom, and the load eases only when the refill ends. */
  static final int PAGE = 2400;

  /** Each call holds up the payments in Redis. */
  private static final int RECORDS_A_CALL = 100;

  /** For partitions that await their check. */
  void open(List<Seen> closed, Round round, Keeping keeping, AmountUnit unit) {
    log.beginCheck();
    // Only now can no daemon or gateway of format 1 add to the journal.
    long upgraded = log.upgrade(unit, clock.instant());
    if (upgraded > 0) {
      LOG.info("the journal is upgraded; attempts changed, as their timelines tell: {}", upgraded);
    }
    String journal = log.epoch().map(Refill::journalOf).orElseGet(() -> Digests.randomHex(8));
    long sinceMs = closed.stream().mapToLong(Refill::lacksSinceMs).min().orElseThrow();
    // A cluster's page is spread over all its partitions.
    Page page = log.page(sinceMs, Page.TOP, FIRST_PAGE * Math.min(4, live.partitions().size()));
    for (Seen seen : closed) {
      round.tell(seen.partition(), () -> open(seen, page, journal, keeping));
    }
  }

  private static long lacksSinceMs(Seen seen) {
    return seen.isPrefix() ? seen.redis().check().sinceMs() : 0;
  }

  private void open(Seen seen, Page shared, String journal, Keeping keeping) {
    long sinceMs = lacksSinceMs(seen);
    Page page = shared.between(Page.TOP, sinceMs).orElseThrow();
    long turn =
        restore(
            seen, seen.redis().check(), seen.own(page.records(), live), page.reached(), keeping);
    String next = journal + "." + Digests.randomHex(8);
    // Should the daemon die between these two, the epochs differ and the next refill is a full one.
    log.beginEpoch(seen.partition().number(), next);
    seen.partition()
        .verify(
            seen.redis().check(), turn, next, sinceMs, log.newestEntryMs(), seen.mark().batches());
    LOG.info(
        "{} is checked against the journal{}",
        seen.name(),
        page.reached() == null ? "" : "; payments resume while it is refilled");
  }

  /** For partitions that are being refilled. */
  void nextPage(List<Seen> refilling, Round round, Keeping keeping) {
    Page shared =
        log.page(
            refilling.stream()
                .mapToLong(seen -> seen.redis().check().sinceMs())
                .min()
                .orElseThrow(),
            Page.startFor(refilling.stream().map(Refill::placeOf).toList()),
            PAGE);
    for (Seen seen : refilling) {
      Page page = shared.between(placeOf(seen), seen.redis().check().sinceMs()).orElse(null);
      if (page != null
          && round.tell(seen.partition(), () -> restoreInParts(seen, page, keeping))
          && page.reached() == null) {
        LOG.info("{} is refilled, so claims no longer ask the journal", seen.name());
      }
    }
  }

  private static Instance.Place placeOf(Seen refilling) {
    return Objects.requireNonNull(refilling.redis().check().refilled());
  }

  private void restoreInParts(Seen seen, Page page, Keeping keeping) {
    List<Payment> left = seen.own(page.records(), live);
    Instance.Check check = seen.redis().check();
    while (left.size() > RECORDS_A_CALL) {
      List<Payment> part = left.subList(0, RECORDS_A_CALL);
      check = check.atTurn(restore(seen, check, part, placeOf(seen), keeping));
      left = left.subList(RECORDS_A_CALL, left.size());
    }
    restore(seen, check, left, page.reached(), keeping);
  }

  /** Returns the turn after it. */
  private long restore(
      Seen seen,
      Instance.Check check,
      List<Payment> records,
      Instance.@Nullable Place reached,
      Keeping keeping) {
    Restored restored = seen.partition().restore(check, records, reached, keeping);
    metrics.countRestored(restored.count());
    return restored.turn();
  }

  /** Whether Redis was checked against another database, which then holds part of the journal. */
  boolean belongsToAnotherJournal(Instance redis) {
    return redis.isVerified()
        && redis.epoch() != null
        && !log.epoch().map(Refill::journalOf).equals(Optional.of(journalOf(redis.epoch())));
  }

  private static String journalOf(String epoch) {
    return epoch.replaceFirst("\\..*", "");
  }
}
