package dev.switchback.reconcile;

import static java.util.Objects.requireNonNull;

import dev.switchback.payment.Attempt;
import dev.switchback.provider.TestOrders;
import dev.switchback.reconcile.Difference.Kind;
import dev.switchback.reconcile.RefundComparison.Refunded;
import dev.switchback.reconcile.Runs.Carried;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The rules for one number on a statement: its rows, against its order's attempts in the journal.
 */
final class OrderCheck {
  private final StatementDay day;
  private final Tally tally;
  private final List<Booking> attempts;
  private final List<Booking> inOtherUses;
  private final List<Carried> earlier;
  private final List<Booking> claimants;
  private final @Nullable Booking own;
  private final List<Difference> found = new ArrayList<>();

  OrderCheck(StatementDay day, Tally tally, Uses uses, List<Carried> earlier) {
    this.day = day;
    this.tally = tally;
    this.earlier = uses.ownOf(day, earlier);
    attempts = uses.current();
    inOtherUses = uses.others().stream().filter(this::isListedSo).toList();
    List<Booking> here =
        attempts.stream().filter(this::isListedSo).sorted(Attempt.FOREMOST_FIRST).toList();
    claimants = Booking.claimants(here);
    own = isShared() ? claimantInQuestion() : here.stream().findFirst().orElse(null);
  }

  private boolean isShared() {
    return claimants.size() > 1;
  }

  /** One that was paid on this day if those account for every row, or else one that is unpaid. */
  private Booking claimantInQuestion() {
    List<Booking> paid = claimants.stream().filter(day::mayList).toList();
    Stream<Booking> candidates =
        tally.payments <= paid.size()
            ? paid.stream()
            : claimants.stream().filter(one -> !one.succeeded());
    return candidates.findFirst().orElse(claimants.get(0));
  }

  /** For a payment that is due and not listed: the earlier days whose statements may have it. */
  List<LocalDate> otherPossibleDays() {
    return unlisted().map(day::earlierDays).orElse(List.of());
  }

  private Optional<Booking> unlisted() {
    // When one that was never sent was paid, nobody knows.
    return Optional.ofNullable(own)
        .filter(booking -> !booking.unseen() || booking.isStray())
        .filter(booking -> !isListed() && !hasOddRow() && day.isDue(booking));
  }

  private boolean isListed() {
    return tally.payments > 0 || earlier.stream().anyMatch(one -> one.payments() > 0);
  }

  /** That row may be its payment's, and is a difference already. */
  private boolean hasOddRow() {
    return tally.oddRows > 0 || earlier.stream().anyMatch(one -> one.oddRows() > 0);
  }

  /** A payment is missing only if every statement that may have it has been seen. */
  List<Difference> differences(Settler settler, boolean allStatementsSeen) {
    if (isAProbe()) {
      return found;
    }
    if (tally.payments > 0) {
      checkPayment(settler);
    } else if (allStatementsSeen && unlisted().isPresent()) {
      add(Kind.MISSING_IN_STATEMENT, null, null);
    }
    tally.refunded.forEach(this::checkRefunds);
    return found;
  }

  private boolean isAProbe() {
    return attempts.isEmpty() && tally.paid <= 1 && TestOrders.isNumberToPay(tally.order);
  }

  private boolean wasNeverPaid() {
    return !isListed()
        && inOtherUses.stream().noneMatch(Booking::succeeded)
        && (own == null || !own.succeeded());
  }

  /** Its refund rows, which are still to be held against the journal's refunds. */
  Optional<Refunded> refunded() {
    if (tally.refundRows.isEmpty()) {
      return Optional.empty();
    }
    List<Booking> payments = attempts.stream().filter(this::isListedSo).toList();
    return Optional.of(
        new Refunded(tally.order, tally.refundRows, payments, isAProbe() || wasNeverPaid()));
  }

  /** Also under the number that an attempt which lost its answer is going to have. */
  List<Carried> carried() {
    List<Carried> carried = carriedAs(tally.order);
    if (tally.stranger != null && own != null && own.channelReference() == null) {
      carried.addAll(carriedAs(tally.stranger));
    }
    return carried;
  }

  private List<Carried> carriedAs(String number) {
    List<Carried> carried = new ArrayList<>();
    boolean listedEarly = own != null && !day.isDue(own);
    long payments = listedEarly || !tally.refunded.isEmpty() ? tally.payments : 0;
    long oddRows = own == null ? 0 : tally.oddRows;
    if (payments + oddRows > 0) {
      carried.add(new Carried(day.date(), number, payments, oddRows, 0, ""));
    }
    tally.refunded.forEach(
        (currency, amount) -> carried.add(new Carried(day.date(), number, 0, 0, amount, currency)));
    return carried;
  }

  private void checkPayment(Settler settler) {
    Repeats repeats = new Repeats(day, tally, claimants, inOtherUses);
    List<String> twice = new ArrayList<>(repeats.reasons());
    List<String> otherNumbers = otherNumbersPaidHere();
    if (!otherNumbers.isEmpty()) {
      twice.add("also paid as " + String.join(", ", otherNumbers));
    }
    if (!twice.isEmpty()) {
      add(Kind.PAID_TWICE, tally.paid, String.join("; ", twice));
    }
    List<String> otherChannels = otherChannelsPaidOn();
    if (!otherChannels.isEmpty()) {
      add(
          Kind.PAID_ON_TWO_CHANNELS,
          tally.paid,
          "also paid on " + String.join(", ", otherChannels));
    }
    if (own == null || own.isStray()) {
      if (otherChannels.isEmpty()) {
        add(
            Kind.MISSING_IN_JOURNAL,
            tally.paid,
            attempts.isEmpty()
                ? null
                : "never sent to this channel" + (isRenamed() ? " under this number" : ""));
      }
      return;
    }
    boolean isSpared =
        own.isUnpaid() && !otherChannels.isEmpty() && settler.sparesOrdersPaidElsewhere();
    boolean succeeded = own.succeeded() || (!isSpared && settle(own, settler));
    if (!succeeded && otherChannels.isEmpty()) {
      add(Kind.NOT_SUCCEEDED, tally.paid, null);
    }
    checkAmount(own, tally.payments == 1 ? List.of(own) : repeats.payers());
  }

  /** Rows that are one each of several identities' payments add up to those. */
  private void checkAmount(Booking booking, List<Booking> payers) {
    String mismatch =
        tally.isPaidInSeveralCurrencies
            ? "paid in several currencies"
            : day.currencyMismatch(tally.currency, booking.currency());
    if (mismatch != null) {
      add(Kind.AMOUNT_DIFFERS, tally.paid, mismatch);
    } else if (tally.payments == payers.size()
        && payers.stream().allMatch(one -> one.amount() != null)
        && payers.stream().mapToLong(one -> requireNonNull(one.amount())).sum() != tally.paid) {
      add(Kind.AMOUNT_DIFFERS, tally.paid, null);
    }
  }

  /** Returns whether the attempt is now paid. A row names no identity, so none is guessed. */
  private boolean settle(Booking booking, Settler settler) {
    if (!isShared()) {
      return settler.submit(booking, tally).isPaid();
    }
    // Whoever was paid, it should not have been: each gets a conflict, which locks its order.
    if (claimants.stream().allMatch(Booking::isUnpaid)) {
      claimants.forEach(one -> settler.submit(one, tally));
    }
    return false;
  }

  private List<String> otherChannelsPaidOn() {
    return paid()
        .filter(other -> !isHere(other))
        .map(Booking::channel)
        .distinct()
        .sorted()
        .toList();
  }

  private List<String> otherNumbersPaidHere() {
    return paid()
        .filter(other -> isHere(other) && !isListedSo(other))
        .map(other -> String.valueOf(other.number()))
        .distinct()
        .sorted()
        .toList();
  }

  /** Another identity's order of the same number is another order. */
  private Stream<Booking> paid() {
    return attempts.stream()
        .filter(Booking::succeeded)
        .filter(
            other ->
                own == null
                    || own.unseen()
                    || other.unseen()
                    || other.identity().equals(own.identity()));
  }

  private void checkRefunds(String key, long amount) {
    if (wasNeverPaid()) {
      String currency = key.isEmpty() ? null : key;
      add(
          Difference.of(
              Kind.REFUND_WITHOUT_PAYMENT,
              tally.order,
              null,
              amount,
              currency,
              tally.reference,
              null));
    } else {
      new RefundSums(day, tally, own, earlier).difference(key, amount).ifPresent(this::add);
    }
  }

  private boolean isHere(Booking booking) {
    return booking.channel().equals(day.channel());
  }

  private boolean isListedSo(Booking booking) {
    return day.lists(booking, tally.order);
  }

  private boolean isRenamed() {
    return attempts.stream().anyMatch(other -> isHere(other) && !isListedSo(other));
  }

  private void add(Kind kind, @Nullable Long amount, @Nullable String detail) {
    add(Difference.of(kind, tally.order, null, amount, tally.currency, tally.reference, detail));
  }

  private void add(Difference listed) {
    Difference difference = own == null ? listed : listed.with(own, day);
    if (tally.merchantOrder != null) {
      difference = difference.named(tally.merchantOrder);
    }
    if (tally.stranger != null) {
      difference = difference.noting("listed as " + tally.stranger);
    }
    if (isShared()) {
      difference =
          difference.noting(
              claimants.size()
                  + " identities have this order number, and a row does not say whose it is");
    }
    found.add(difference);
  }
}
