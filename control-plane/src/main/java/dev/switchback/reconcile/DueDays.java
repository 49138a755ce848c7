package dev.switchback.reconcile;

import dev.switchback.statement.StatementConfig;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;

/** The days of one channel whose statements should be there, and have no complete run. */
final class DueDays {
  private final List<StatementDay> days;
  private final Map<LocalDate, Run> runs;
  private final Instant now;

  /** Days before the journal's first payment are nobody's business here. */
  DueDays(
      String channel,
      StatementConfig config,
      RefundSetup refunds,
      Instant firstPayment,
      Runs stored,
      Instant now) {
    this.now = now;
    LocalDate today = LocalDate.ofInstant(now, config.timeZone());
    LocalDate oldest = today.minusDays(config.daily().catchUpDays());
    runs = stored.since(channel, oldest);
    days =
        oldest
            .datesUntil(today)
            .filter(date -> !runs.containsKey(date) || !runs.get(date).complete())
            .map(date -> new StatementDay(channel, date, config, refunds))
            .filter(day -> day.end().isAfter(firstPayment) && !day.readyAt().isAfter(now))
            .toList();
  }

  /** Oldest first, since a day builds on those before it. */
  List<StatementDay> toTryNow() {
    return days.stream().filter(day -> !wasJustTried(day)).toList();
  }

  long overdueDays() {
    return days.stream()
        .filter(day -> !day.readyAt().plus(day.config().daily().overdueAfter()).isAfter(now))
        .count();
  }

  private boolean wasJustTried(StatementDay day) {
    Run last = runs.get(day.date());
    return last != null && last.lastTriedAt().plus(day.config().daily().retry()).isAfter(now);
  }
}
