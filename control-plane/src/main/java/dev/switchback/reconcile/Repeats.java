package dev.switchback.reconcile;

import dev.switchback.reconcile.Tally.Elsewhere;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/**
 * The rules for a number with several payment rows, on one statement or on several. Each identity
 * that has the number may be paid once.
 *
 * @param claimants each identity's attempt under this number
 * @param inOtherUses see {@link Uses}
 */
record Repeats(StatementDay day, Tally tally, List<Booking> claimants, List<Booking> inOtherUses) {
  private static final int MOST_DAYS_NAMED = 3;

  /** The attempts that this statement's rows may be. */
  List<Booking> payers() {
    return claimants.stream().filter(one -> mayBePaidOn(day, one)).toList();
  }

  /** An open attempt counts too: the news of its success may still be on its way. */
  private static boolean mayBePaidOn(StatementDay listing, Booking attempt) {
    return attempt.succeeded() ? listing.mayList(attempt) : !attempt.isUnpaid();
  }

  /** Each reason to think that it was paid twice. */
  List<String> reasons() {
    List<String> reasons = new ArrayList<>();
    if (tally.payments > Math.max(1, payers().size())) {
      reasons.add("the statement has " + tally.payments + " payments");
    }
    List<Elsewhere> rows =
        tally.elsewhere.stream()
            .filter(other -> tally.charges.stream().anyMatch(other.charge()::overlaps))
            .toList();
    List<Elsewhere> others = rows.stream().filter(other -> !isListedHereToo(other)).toList();
    if (!others.isEmpty() && tally.payments + paymentsAmong(others) > allowedBeside(others)) {
      reasons.add("also paid on " + statementsOf(others));
    }
    List<Elsewhere> same = rows.stream().filter(this::isListedHereToo).toList();
    if (!same.isEmpty()) {
      reasons.add(
          "the same transaction is on " + statementsOf(same) + ", so the exports may overlap");
    }
    return reasons;
  }

  private long allowedBeside(List<Elsewhere> others) {
    return claimants.stream().filter(one -> !one.isUnpaid()).count()
        + inOtherUses.stream()
            .filter(one -> others.stream().anyMatch(row -> mayBe(row, one)))
            .count();
  }

  private boolean mayBe(Elsewhere row, Booking attempt) {
    StatementDay listing = day.on(row.day());
    return listing.mayHaveBegun(attempt) && mayBePaidOn(listing, attempt);
  }

  private boolean isListedHereToo(Elsewhere other) {
    return tally.charges.stream().anyMatch(other.charge()::isSameTransaction);
  }

  /** A transaction counts once, however many days list it, and so do the parts of a whole. */
  private static long paymentsAmong(List<Elsewhere> rows) {
    List<Charge> charges = rows.stream().map(Elsewhere::charge).toList();
    int somePart =
        charges.stream().mapToInt(Charge::part).filter(part -> part != 0).max().orElse(0);
    List<Charge> counted =
        charges.stream().filter(one -> one.part() == 0 || one.part() == somePart).toList();
    return counted.stream().filter(one -> one.reference() == 0).count()
        + counted.stream().filter(one -> one.reference() != 0).distinct().count();
  }

  private static String statementsOf(List<Elsewhere> rows) {
    List<LocalDate> days = rows.stream().map(Elsewhere::day).distinct().sorted().toList();
    return (days.size() == 1 ? "the statement of " : "the statements of ")
        + days.stream()
            .limit(MOST_DAYS_NAMED)
            .map(LocalDate::toString)
            .collect(Collectors.joining(", "))
        + (days.size() > MOST_DAYS_NAMED
            ? " and " + (days.size() - MOST_DAYS_NAMED) + " more"
            : "");
  }
}
