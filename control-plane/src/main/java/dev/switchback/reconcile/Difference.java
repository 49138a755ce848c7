package dev.switchback.reconcile;

import static java.util.Objects.requireNonNullElse;

import dev.switchback.payment.PaymentState;
import dev.switchback.statement.Oddity;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One disagreement between a statement and the journal. Amounts are in minor units.
 *
 * @param order the statement's number, unless that is an attempt's channel reference
 * @param refund a refund's number: the journal's, or else the statement's
 * @param statementCurrency absent if nothing names the currency; the amount then has two decimals
 * @param journalCurrency likewise
 * @param status the state of the refund, or of the order's attempt on this channel, if there is one
 * @param line where the file has an odd row
 * @param attempt the payment or refund that the journal's side is about
 */
public record Difference(
    Kind kind,
    String order,
    @Nullable String refund,
    @Nullable String channelReference,
    @Nullable Long statementAmount,
    @Nullable String statementCurrency,
    @Nullable Long journalAmount,
    @Nullable String journalCurrency,
    @Nullable PaymentState status,
    @Nullable String key,
    @Nullable String reference,
    @Nullable String detail,
    @Nullable Long line,
    @Nullable String attempt) {
  private static final Pattern MINOR_UNITS =
      Pattern.compile("refunds so far come to (\\d+) of (\\d+)");

  public enum Kind {
    MISSING_IN_JOURNAL,
    NOT_SUCCEEDED,
    MISSING_IN_STATEMENT,
    AMOUNT_DIFFERS,
    PAID_TWICE,
    PAID_ON_TWO_CHANNELS,
    REFUND_WITHOUT_PAYMENT,
    REFUND_EXCEEDS_PAYMENT,
    REFUND_MISSING_IN_JOURNAL,
    REFUND_NOT_SUCCEEDED,
    REFUND_MISSING_IN_STATEMENT,
    REFUND_AMOUNT_DIFFERS,
    REFUNDED_TWICE,
    ODD_ROW;

    boolean isOfRefunds() {
      return name().startsWith("REFUND");
    }
  }

  /** With the statement's side alone. */
  static Difference of(
      Kind kind,
      String order,
      @Nullable String refund,
      @Nullable Long amount,
      @Nullable String currency,
      @Nullable String reference,
      @Nullable String detail) {
    return new Difference(
        kind, order, refund, null, amount, currency, null, null, null, null, reference, detail,
        null, null);
  }

  static Difference of(Oddity odd, StatementDay day) {
    String currency = day.currencyKey(odd.currency());
    return new Difference(
        Kind.ODD_ROW,
        odd.order(),
        null,
        null,
        odd.amount(),
        currency.isEmpty() ? null : currency,
        null,
        null,
        null,
        null,
        null,
        odd.cause(),
        odd.line(),
        null);
  }

  /** Under the merchant's order, where the statement's number is of the provider's making. */
  Difference named(String merchantOrder) {
    return new Difference(
        kind,
        merchantOrder,
        refund,
        order,
        statementAmount,
        statementCurrency,
        journalAmount,
        journalCurrency,
        status,
        key,
        reference,
        detail,
        line,
        attempt);
  }

  Difference noting(String note) {
    return withTexts(
        statementCurrency, journalCurrency, detail == null ? note : detail + "; " + note);
  }

  /** With the statement's currency for a row that names none, and the row's for such an attempt. */
  Difference in(@Nullable String statements) {
    String rows = statementCurrency != null ? statementCurrency : statements;
    String journals = journalCurrency != null ? journalCurrency : rows;
    return withTexts(
        statementAmount == null ? null : rows, journalAmount == null ? null : journals, detail);
  }

  /** The first release stored the amounts in this text as minor units. */
  Difference withDetailAsMoney() {
    Matcher old = MINOR_UNITS.matcher(requireNonNullElse(detail, ""));
    if (!old.matches()) {
      return this;
    }
    String text =
        RefundSums.detail(
            Long.parseLong(old.group(1)), Long.parseLong(old.group(2)), statementCurrency);
    return withTexts(statementCurrency, journalCurrency, text);
  }

  private Difference withTexts(
      @Nullable String rows, @Nullable String journals, @Nullable String text) {
    return new Difference(
        kind,
        order,
        refund,
        channelReference,
        statementAmount,
        rows,
        journalAmount,
        journals,
        status,
        key,
        reference,
        text,
        line,
        attempt);
  }

  Difference with(Booking booking, StatementDay day) {
    String number = booking.refund() == null ? null : booking.refund().number();
    return new Difference(
        kind,
        requireNonNullElse(booking.order(), order),
        number != null ? number : refund,
        booking.channelReference(),
        statementAmount,
        day.unitOf(statementCurrency, booking.currency()),
        booking.amount(),
        booking.currency(),
        booking.state(),
        booking.key(),
        reference,
        detail,
        line,
        booking.attempt());
  }
}
