package dev.switchback.payment.sync;

import dev.switchback.payment.LivePayments;
import dev.switchback.payment.Partition;
import dev.switchback.payment.Partition.Listing;
import dev.switchback.payment.Payment;
import dev.switchback.payment.Round;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Gives a journal that has lost changes what Redis still holds. */
final class Resend {
  private static final Logger LOG = LoggerFactory.getLogger(Resend.class);

  /** Several, since under load a turn comes seldom, and meanwhile attempts leave Redis for good. */
  static final int PAGES = 16;

  private final LivePayments live;
  private final CheckLog log;
  private long resent;

  Resend(LivePayments live, CheckLog log) {
    this.live = live;
    this.log = log;
  }

  /** The partitions share the pages, but each gets one at least. */
  void nextPages(List<Seen> resending, Round round) {
    for (Seen seen : resending) {
      round.tell(seen.partition(), () -> send(seen, PAGES / resending.size()));
    }
  }

  private void send(Seen seen, int pages) {
    Listing last = sendPage(seen, Objects.requireNonNull(seen.redis().resendFrom()));
    for (int sent = 1; sent < pages && !last.isLast(); sent++) {
      last = sendPage(seen, last.next());
    }
  }

  private Listing sendPage(Seen seen, String from) {
    Partition partition = seen.partition();
    Listing listing = partition.list(from);
    Set<String> lacking = log.lacking(listing.revisions());
    List<Payment> inFlight = listing.isLast() ? seen.own(log.inFlight().stream(), live) : List.of();
    partition.resend(seen.redis().check(), listing, lacking, inFlight);
    resent += lacking.size();
    if (listing.isLast()) {
      LOG.warn(
          "the database had lost changes, as after a restore from a backup; attempts that Redis"
              + " has given back: {}",
          resent);
      resent = 0;
    }
    return listing;
  }
}
