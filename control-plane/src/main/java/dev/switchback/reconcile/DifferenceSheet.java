package dev.switchback.reconcile;

import dev.switchback.config.Money;
import dev.switchback.files.Spreadsheet;
import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

/** A run's differences as CSV. Programs read it by position, so a new column goes last. */
public final class DifferenceSheet {
  private final Run run;
  private final Spreadsheet sheet;

  public DifferenceSheet(Run run, Appendable out) {
    this.run = run;
    sheet =
        new Spreadsheet(
            out,
            "channel",
            "date",
            "kind",
            "order",
            "statement_amount",
            "journal_amount",
            "status",
            "key",
            "reference",
            "detail",
            "refund",
            "statement_currency",
            "journal_currency",
            "line",
            "statement_major",
            "journal_major",
            "attempt");
  }

  public void add(Difference one) {
    sheet.row(
        run.channel(),
        run.date(),
        one.kind(),
        one.order(),
        one.statementAmount(),
        one.journalAmount(),
        one.status(),
        one.key(),
        one.reference(),
        one.detail(),
        one.refund(),
        one.statementCurrency(),
        one.journalCurrency(),
        one.line(),
        major(one.statementAmount(), one.statementCurrency()),
        major(one.journalAmount(), one.journalCurrency()),
        one.attempt());
  }

  private static @Nullable BigDecimal major(@Nullable Long minor, @Nullable String currency) {
    return minor == null ? null : Money.major(minor, currency);
  }
}
