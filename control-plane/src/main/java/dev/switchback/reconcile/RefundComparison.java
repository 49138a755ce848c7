package dev.switchback.reconcile;

import dev.switchback.reconcile.RefundPairing.Pair;
import dev.switchback.reconcile.Runs.Carried;
import dev.switchback.reconcile.Runs.Listed;
import dev.switchback.statement.Row;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Holds a statement's refunds against the journal's, many orders at a time. Each refund that it
 * finds listed is stored with the run; those that are due and stored with none are missing.
 */
final class RefundComparison {
  private static final int REFUNDS_PER_QUERY = 2000;

  /**
   * An order with refund rows.
   *
   * @param payments the attempts to pay it that its statement lists under its number
   * @param isReported whether its refunds are differences already, or none of the merchant's
   */
  record Refunded(String order, List<Row> rows, List<Booking> payments, boolean isReported) {}

  private final StatementDay day;
  private final long runId;
  private final Bookings bookings;
  private final Runs runs;
  private final Findings findings;
  private final RefundCheck check;
  private final @Nullable Instant guardedSince;
  private long renamed;
  private @Nullable String shortfall;

  RefundComparison(
      StatementDay day,
      long runId,
      Bookings bookings,
      Runs runs,
      Settler settler,
      Findings findings) {
    this.findings = findings;
    this.day = day;
    this.runId = runId;
    this.bookings = bookings;
    this.runs = runs;
    check = new RefundCheck(day, settler);
    guardedSince = bookings.refundsGuardedSince().orElse(null);
  }

  /** Returns the orders that have a difference. */
  Set<String> checkRows(List<Refunded> orders) {
    if (orders.isEmpty()) {
      return Set.of();
    }
    Set<String> names = new HashSet<>();
    Set<String> numbers = new HashSet<>();
    for (Refunded one : orders) {
      names.addAll(namesOf(one));
      one.rows().forEach(row -> numbers.add(row.refundNumber()));
    }
    Map<String, List<Booking>> byOrder = bookings.refundsOf(day.channel(), names);
    Map<String, List<Booking>> byNumber = bookings.refundsOnNoChannel(numbers);
    Set<String> attempts =
        List.of(byOrder, byNumber).stream()
            .flatMap(found -> found.values().stream().flatMap(List::stream))
            .map(Booking::attempt)
            .collect(Collectors.toSet());
    Map<String, Listed> before = runs.listedRefunds(runId, day.channel(), day.date(), attempts);
    List<Difference> differences = new ArrayList<>();
    List<Listed> listed = new ArrayList<>();
    Set<String> differing = new HashSet<>();
    for (Refunded one : orders) {
      int foundBefore = differences.size();
      Set<Booking> refunds = new LinkedHashSet<>();
      namesOf(one).forEach(name -> refunds.addAll(byOrder.getOrDefault(name, List.of())));
      one.rows()
          .forEach(row -> refunds.addAll(byNumber.getOrDefault(row.refundNumber(), List.of())));
      RefundPairing pairing =
          new RefundPairing(day, one.order(), one.rows(), refunds, before::containsKey);
      for (Pair pair : pairing.pairs()) {
        Listed earlier = before.get(pair.refund().attempt());
        differences.addAll(check.differences(pair, earlier != null && earlier.proven()));
        listed.add(new Listed(pair.refund().attempt(), pair.isProof()));
      }
      renamed += pairing.renamed();
      pairing.strangers().stream()
          .filter(row -> !one.isReported() && shouldHaveBeenGuarded(row, one.payments()))
          .forEach(row -> differences.add(check.missingInJournal(row)));
      if (differences.size() > foundBefore) {
        differing.add(one.order());
      }
    }
    findings.store(differences, List.of(), listed);
    return differing;
  }

  /** The statement's number for an order may be a channel reference. */
  private static Set<String> namesOf(Refunded refunded) {
    Set<String> names = new LinkedHashSet<>(List.of(refunded.order()));
    refunded.payments().stream().map(Booking::order).filter(Objects::nonNull).forEach(names::add);
    return names;
  }

  /** A refund is no older than its statement's day, its row's time, or its payment. */
  private boolean shouldHaveBeenGuarded(Row row, List<Booking> payments) {
    if (guardedSince == null) {
      return false;
    }
    long sinceMs = guardedSince.toEpochMilli();
    return !day.start().isBefore(guardedSince)
        || (row.time() != null && !row.time().isBefore(guardedSince))
        || (!payments.isEmpty()
            && payments.stream().allMatch(one -> !one.unseen() && one.createdMs() >= sinceMs));
  }

  /** After all rows. A refund is missing only if every statement that may have it has been seen. */
  void checkDue(Map<LocalDate, Run> earlierRuns) {
    List<Booking> due = dueAfter(null);
    while (!due.isEmpty()) {
      Map<String, Listed> listed =
          runs.listedRefunds(
              runId, day.channel(), day.date(), due.stream().map(Booking::attempt).toList());
      List<Booking> unlisted =
          due.stream().filter(refund -> !listed.containsKey(refund.attempt())).toList();
      Map<String, List<Carried>> carried =
          runs.carriedInto(
              runId,
              day.channel(),
              day.date(),
              unlisted.stream().map(RefundComparison::listedUnder).toList());
      findings.store(
          unlisted.stream()
              .filter(refund -> !mayBeAnOddRow(refund, carried))
              .filter(refund -> wasSoughtOn(day.earlierDays(refund), earlierRuns))
              .map(check::missingInStatement)
              .toList(),
          List.of(),
          List.of());
      due = dueAfter(due.get(due.size() - 1));
    }
  }

  /** That row is a difference already. */
  private boolean mayBeAnOddRow(Booking refund, Map<String, List<Carried>> carried) {
    return carried.getOrDefault(listedUnder(refund), List.of()).stream()
        .anyMatch(one -> one.oddRows() > 0 && day.on(one.day()).mayList(refund));
  }

  private static String listedUnder(Booking refund) {
    String paidAs = Objects.requireNonNull(refund.refund()).paidAs();
    return paidAs != null ? paidAs : Objects.requireNonNullElse(refund.order(), "");
  }

  private List<Booking> dueAfter(@Nullable Booking last) {
    return bookings.succeededRefunds(
        day.channel(), day.dueFrom(), day.dueUntil(), last, REFUNDS_PER_QUERY);
  }

  private boolean wasSoughtOn(List<LocalDate> days, Map<LocalDate, Run> earlierRuns) {
    for (LocalDate date : days) {
      Run run = earlierRuns.get(date);
      if (run == null || !run.listsAllRefunds()) {
        // A day that had its statement, of payments alone, gets no other by being waited for.
        if (run == null || !run.listsAllPayments()) {
          shortfall = "a refund may be on the statement of " + date + "; reconcile that first";
        }
        return false;
      }
    }
    return true;
  }

  /** How many rows were taken for a refund of their amount that has another number. */
  long renamed() {
    return renamed;
  }

  @Nullable String shortfall() {
    return shortfall;
  }
}
