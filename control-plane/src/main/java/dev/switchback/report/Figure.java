package dev.switchback.report;

import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** What a report adds up. docs/report.md says how each is counted. */
enum Figure {
  ATTEMPTS,
  SUCCEEDED,
  DECLINED,
  CANCELLED,
  RELEASED,
  OPEN,
  CONFLICTS,
  UNGUARDED,
  PAID_WITHOUT_AMOUNT,
  REFUNDS,
  OPEN_REFUNDS,
  REFUNDS_WITHOUT_AMOUNT,
  FEE_DAYS,
  PAID_TOTAL,
  REFUNDED_TOTAL,
  CONFLICT_TOTAL,
  FEE_TOTAL;

  /** These mean nothing without their currency. */
  static final List<Figure> AMOUNTS =
      List.of(PAID_TOTAL, REFUNDED_TOTAL, CONFLICT_TOTAL, FEE_TOTAL);

  static final List<Figure> COUNTS =
      Stream.of(values()).filter(figure -> !AMOUNTS.contains(figure)).toList();

  /** As JSON and CSV spell it. */
  String word() {
    return name().toLowerCase(Locale.ROOT);
  }
}
