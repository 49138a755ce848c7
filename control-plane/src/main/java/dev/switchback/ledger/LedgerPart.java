package dev.switchback.ledger;

import dev.switchback.daemon.Config;
import dev.switchback.http.Routes;
import dev.switchback.part.DaemonContext;
import dev.switchback.part.DaemonPart;
import dev.switchback.part.Leadership;
import dev.switchback.part.Loop;
import dev.switchback.payment.LivePayments;
import dev.switchback.payment.Target;
import dev.switchback.payment.sync.JournalPart;
import dev.switchback.routing.RoutingPart;
import dev.switchback.sql.Database;
import io.prometheus.client.Counter;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Serves the ledger, and on the leader ends each hold when its payment calls for it. */
public final class LedgerPart implements DaemonPart {
  private static final Logger LOG = LoggerFactory.getLogger(LedgerPart.class);
  private static final Duration PAUSE = Duration.ofMillis(500);
  private static final int PAGE = 500;

  private final JournalPart journal;
  private final Leadership leadership;
  private final Clock clock;
  private final SqlHolds holds;
  private final LedgerRoutes routes;
  private final Counter holdsEnded;
  private volatile LedgerConfig config;
  private @Nullable Loop loop;

  public LedgerPart(DaemonContext context, RoutingPart routing, JournalPart journal) {
    this.journal = journal;
    leadership = routing.leadership();
    clock = context.clock();
    config = context.config().ledger();
    Database database = journal.database();
    SqlAccounts accounts = new SqlAccounts(database);
    holds = new SqlHolds(database, accounts, journal.outbox(), clock);
    SqlTransfers transfers = new SqlTransfers(database, accounts, journal.outbox(), clock);
    routes = new LedgerRoutes(() -> config.enabled(), accounts, transfers, holds);
    holdsEnded =
        Counter.build("switchback_ledger_holds_ended_total", "Holds posted, voided or expired.")
            .labelNames("state")
            .register(context.metrics());
  }

  @Override
  public void addRoutes(Routes daemonRoutes) {
    routes.addTo(daemonRoutes);
  }

  @Override
  public void start() {
    loop = Loop.start("settling holds", PAUSE, this::settleDueHolds);
  }

  private void settleDueHolds() {
    String after = "";
    while (config.enabled() && leadership.isLeader()) {
      Instant journalled = journalledUntil();
      List<Hold> page = holds.candidates(journalled.minus(config.holdExpiry()), after, PAGE);
      page.forEach(hold -> settle(hold, journalled));
      if (page.size() < PAGE) {
        return;
      }
      after = page.get(PAGE - 1).id();
    }
  }

  /**
   * Holds age by this time, so that none expires while its payment is on the way to the journal.
   */
  private Instant journalledUntil() {
    Instant now = clock.instant();
    LivePayments.Instance redis = journal.live().instance();
    return redis.isVerified() ? now.minus(redis.lag()) : Instant.EPOCH;
  }

  private void settle(Hold hold, Instant journalled) {
    Target payment = Target.key(hold.identity(), hold.paymentKey());
    Hold.State due = hold.due(journal.journal().find(payment), config.holdExpiry(), journalled);
    if (due == Hold.State.HELD) {
      return;
    }
    try {
      holds.end(hold, due);
      holdsEnded.labels(due.name().toLowerCase(Locale.ROOT)).inc();
    } catch (LedgerRefusal refusal) {
      LOG.warn("{} stays held: {}", hold.id(), refusal.getMessage());
    }
  }

  @Override
  public void reconfigure(Config next) {
    config = next.ledger();
  }

  @Override
  public void close() {
    if (loop != null) {
      loop.close();
    }
  }
}
