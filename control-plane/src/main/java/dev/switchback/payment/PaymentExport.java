package dev.switchback.payment;

import dev.switchback.config.Money;
import dev.switchback.files.Spreadsheet;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Writes attempts as CSV, oldest first. It holds one page, and no connection while it writes. */
record PaymentExport(Histories histories, ZoneId zone) {
  static final int PAGE = 500;

  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSSxxx", Locale.ROOT);
  private static final String[] HEADINGS = {
    "created_at",
    "order",
    "key",
    "channel",
    "status",
    "amount",
    "currency",
    "amount_minor",
    "paid_amount",
    "refunded",
    "refunding",
    "succeeded_at",
    "updated_at",
    "kind",
    "refund",
    "reference",
    "channel_reference",
    "conflict",
    "conflict_open",
    "identity",
    "attempt"
  };

  void write(PaymentFilter filter, Appendable out) {
    List<PaymentHistory> page = histories.list(filter, new Slice(false, null, PAGE));
    Spreadsheet sheet = new Spreadsheet(out, HEADINGS);
    page.forEach(attempt -> write(attempt, sheet));
    while (page.size() == PAGE) {
      page = histories.list(filter, new Slice(false, Slice.Place.of(page.get(PAGE - 1)), PAGE));
      page.forEach(attempt -> write(attempt, sheet));
    }
  }

  private void write(PaymentHistory history, Spreadsheet sheet) {
    Payment attempt = history.record();
    PaymentHistory.Returned returned = history.returned();
    String currency = attempt.currency();
    sheet.row(
        time(Instant.ofEpochMilli(attempt.createdMs())),
        attempt.order(),
        attempt.key(),
        attempt.channel(),
        attempt.state(),
        major(attempt.amount(), currency),
        currency,
        attempt.amount(),
        major(paid(attempt), currency),
        returned == null ? null : sum(returned.refunded(), currency),
        returned == null ? null : sum(returned.refunding(), currency),
        time(succeededAt(history)),
        time(Instant.ofEpochMilli(attempt.updatedMs())),
        attempt.kind().word(),
        attempt.refund() == null ? null : attempt.refund().number(),
        history.timeline().stream()
            .map(Step::reference)
            .filter(Objects::nonNull)
            .distinct()
            .collect(Collectors.joining(" ")),
        attempt.channelReference(),
        attempt.conflict(),
        attempt.conflict() == null ? null : attempt.conflictOpen(),
        attempt.identity(),
        attempt.attempt());
  }

  /** After a mismatch, what was asked is not what moved, even where that was not kept. */
  private static @Nullable Long paid(Payment attempt) {
    return attempt.state().isPaid() && !"amount_mismatch".equals(attempt.conflict())
        ? attempt.movedAmount()
        : attempt.paidAmount();
  }

  /** Since when it has been SUCCEEDED. */
  private static @Nullable Instant succeededAt(PaymentHistory history) {
    Instant since = null;
    for (Step step : history.timeline()) {
      since = step.status().isPaid() ? Objects.requireNonNullElse(since, step.at()) : null;
    }
    return since;
  }

  private @Nullable String time(@Nullable Instant instant) {
    return instant == null ? null : TIME.format(instant.atZone(zone));
  }

  private static @Nullable BigDecimal major(@Nullable Long minorUnits, @Nullable String currency) {
    return minorUnits == null ? null : Money.major(minorUnits, currency);
  }

  /** Refunds can add up to more than a long holds. */
  private static BigDecimal sum(BigInteger minorUnits, @Nullable String currency) {
    return Money.major(1, currency).multiply(new BigDecimal(minorUnits));
  }
}
