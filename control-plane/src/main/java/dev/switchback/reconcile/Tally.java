package dev.switchback.reconcile;

import static java.util.Objects.requireNonNullElse;

import dev.switchback.statement.Row;
import dev.switchback.statement.Row.Standing;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * What the statement says of one order, and whether the journal expects it there. A currency is
 * absent, or empty as a key, where it is the statement's.
 */
final class Tally {
  private static final int MOST_CHARGES = 100;

  /** A row of another day's statement. */
  record Elsewhere(LocalDate day, Charge charge) {}

  final String order;

  /** The parts of one whole are one payment. */
  long payments;

  long paymentRows;

  /** Of the rows in the first one's currency. */
  long paid;

  long firstPaid;
  @Nullable String currency;
  boolean isPaidInSeveralCurrencies;
  @Nullable String reference;
  long oddRows;

  /** As in {@link Place}. */
  @Nullable String stranger;

  @Nullable String merchantOrder;

  /** Its first payment rows. */
  final List<Charge> charges = new ArrayList<>(1);

  final List<Elsewhere> elsewhere = new ArrayList<>();

  /** By currency. */
  final Map<String, Long> refunded = new TreeMap<>();

  /** Its refund rows, but for those that are void. */
  final List<Row> refundRows = new ArrayList<>();

  boolean isDue;

  /** The order has a single attempt, which is due today, and for this amount if that is known. */
  boolean plainlyDue;

  @Nullable Long dueAmount;
  @Nullable String dueCurrency;

  private final Map<String, Long> rowsByPart = new HashMap<>();
  private long wholeRows;
  private long mostOfOnePart;

  Tally(String order) {
    this.order = order;
  }

  void add(Row row, Place place) {
    if (row.standing() == Standing.VOID) {
      return;
    }
    // A refund's numbers are kept only for want of a payment's.
    boolean isFirstPayment = !row.refund() && payments == 0;
    if (row.refund()) {
      refunded.merge(requireNonNullElse(row.currency(), ""), row.amount(), Long::sum);
      refundRows.add(row);
    } else {
      addPayment(row, place.part());
    }
    if ((reference == null || isFirstPayment) && !row.reference().isEmpty()) {
      reference = row.reference();
    }
    if (isFirstPayment || (stranger == null && (payments == 0 || !row.refund()))) {
      stranger = place.stranger().isEmpty() ? null : place.stranger();
    }
    if (!place.merchantOrder().isEmpty()) {
      merchantOrder = place.merchantOrder();
    }
  }

  private void addPayment(Row row, String part) {
    if (payments == 0) {
      currency = row.currency();
    }
    paymentRows++;
    boolean isOfTheFirst;
    if (part.isEmpty()) {
      isOfTheFirst = payments == 0;
      wholeRows++;
    } else {
      long count = rowsByPart.merge(part, 1L, Long::sum);
      isOfTheFirst = count == 1 && wholeRows == 0;
      mostOfOnePart = Math.max(mostOfOnePart, count);
    }
    payments = wholeRows + mostOfOnePart;
    if (Objects.equals(currency, row.currency())) {
      paid += row.amount();
      firstPaid += isOfTheFirst ? row.amount() : 0;
    } else {
      isPaidInSeveralCurrencies = true;
    }
    remember(Charge.of(part, row.reference()));
  }

  void remember(Charge charge) {
    if (charges.size() < MOST_CHARGES) {
      charges.add(charge);
    }
  }

  /** Nearly every order is spared a look into the journal. */
  boolean isUnclear(StatementDay day) {
    boolean isOnlyRemembered = !isDue && payments == 0 && oddRows == 0 && refunded.isEmpty();
    return !isOnlyRemembered && !plainlyMatches(day);
  }

  private boolean plainlyMatches(StatementDay day) {
    return plainlyDue
        && payments == 1
        && oddRows == 0
        && refunded.isEmpty()
        && elsewhere.isEmpty()
        && !isPaidInSeveralCurrencies
        && (dueAmount == null || dueAmount == paid)
        && day.currencyMismatch(currency, dueCurrency) == null;
  }
}
