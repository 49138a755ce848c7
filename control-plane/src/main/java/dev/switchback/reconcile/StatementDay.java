package dev.switchback.reconcile;

import dev.switchback.config.AmountUnit;
import dev.switchback.config.Currencies;
import dev.switchback.statement.Row;
import dev.switchback.statement.StatementConfig;
import java.nio.charset.Charset;
import java.time.Instant;
import java.time.LocalDate;
import java.util.Currency;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One channel's day. The money moved at some time between a payment's claim and the news of its
 * success, by a clock that is not ours. So a payment may be listed on any day that this span,
 * widened by the margin, touches, and it is due on the last of them.
 */
public record StatementDay(
    String channel, LocalDate date, StatementConfig config, RefundSetup refunds) {
  StatementDay on(LocalDate other) {
    return new StatementDay(channel, other, config, refunds);
  }

  /** With another charset than the configured one, if one is given. */
  public StatementDay readAs(@Nullable Charset charset) {
    return charset == null
        ? this
        : new StatementDay(channel, date, config.withCharset(charset), refunds);
  }

  Instant start() {
    return date.atStartOfDay(config.timeZone()).toInstant();
  }

  Instant end() {
    return date.plusDays(1).atStartOfDay(config.timeZone()).toInstant();
  }

  Instant dueFrom() {
    return start().minus(config.midnightMargin());
  }

  Instant dueUntil() {
    return end().minus(config.midnightMargin());
  }

  boolean isDue(Booking booking) {
    Instant at = booking.succeededAt();
    return at != null && !at.isBefore(dueFrom()) && at.isBefore(dueUntil());
  }

  LocalDate dueDay(Instant succeededAt) {
    return LocalDate.ofInstant(succeededAt.plus(config.midnightMargin()), config.timeZone());
  }

  /** Whether this channel's statements know the attempt by that number. */
  boolean lists(Booking booking, String number) {
    return booking.channel().equals(channel) && number.equals(booking.number());
  }

  /** The days before this one that may list the payment. */
  List<LocalDate> earlierDays(Booking booking) {
    LocalDate first =
        LocalDate.ofInstant(
            Instant.ofEpochMilli(booking.createdMs()).minus(config.midnightMargin()),
            config.timeZone());
    return first.isBefore(date) ? first.datesUntil(date).toList() : List.of();
  }

  boolean mayList(Instant time) {
    return !time.isBefore(dueFrom()) && time.isBefore(end().plus(config.midnightMargin()));
  }

  boolean mayList(Booking booking) {
    Instant at = booking.succeededAt();
    return booking.succeeded() && at != null && !at.isBefore(dueFrom()) && mayHaveBegun(booking);
  }

  boolean mayHaveBegun(Booking booking) {
    return Instant.ofEpochMilli(booking.createdMs()).isBefore(end().plus(config.midnightMargin()));
  }

  /** A time of another day tells nothing: a refund's row may carry the time of its payment. */
  boolean predates(Row row, Booking booking) {
    Instant time = row.time();
    return time != null
        && mayList(time)
        && time.plus(config.midnightMargin()).toEpochMilli() < booking.createdMs();
  }

  Instant readyAt() {
    return date.plusDays(1).atTime(config.daily().readyAt()).atZone(config.timeZone()).toInstant();
  }

  @Nullable String currency() {
    Currency currency = config.notation().currency();
    return currency == null ? null : currency.getCurrencyCode();
  }

  /** That of a row, which may have its own. */
  @Nullable String currencyOf(@Nullable String own) {
    return own != null ? own : currency();
  }

  /** The one whose decimals a row's amount has. Bare minor units are taken for the journal's. */
  @Nullable String unitOf(@Nullable String own, @Nullable String journals) {
    boolean isBare = currencyOf(own) == null && !misreads(own, journals);
    return isBare && isForeign(journals) ? journals : currencyOf(own);
  }

  /** The empty text for the statement's own currency, whether or not a row names it. */
  String currencyKey(@Nullable String own) {
    return own == null || config.notation().isIn(own) ? "" : own;
  }

  /** Why a row's amount cannot be held against one in the journal's currency, if it cannot. */
  @Nullable String currencyMismatch(@Nullable String own, @Nullable String journals) {
    if (isAnotherCurrency(own, journals)) {
      return "paid in " + currencyOf(own) + ", not " + journals;
    }
    return misreads(own, journals)
        ? "read with two decimals; set statement.currency to " + journals
        : null;
  }

  boolean isAnotherCurrency(@Nullable String own, @Nullable String other) {
    String rows = currencyOf(own);
    return rows != null && other != null && !Currencies.spellings(other).contains(rows);
  }

  /** Major amounts of no stated currency are read with two decimals, which this one has not. */
  boolean misreads(@Nullable String own, @Nullable String journals) {
    return currencyOf(own) == null
        && config.notation().amountUnit() == AmountUnit.MAJOR
        && isForeign(journals);
  }

  /** Whether it is evidently not the statement's, by its name or its decimals. */
  boolean isForeign(@Nullable String code) {
    return code != null
        && (isAnotherCurrency(null, code)
            || Currencies.exponent(code) != config.notation().minorDigits());
  }
}
