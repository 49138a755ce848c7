package dev.switchback.reconcile;

import dev.switchback.reconcile.RefundComparison.Refunded;
import dev.switchback.reconcile.Runs.Carried;
import java.io.IOException;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.DoubleConsumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Holds one statement against the journal, and stores the differences as it finds them. */
final class Comparison {
  private static final int ORDERS_PER_QUERY = 2000;
  private static final double READING_SHARE = 0.5;

  private final StatementDay day;
  private final long runId;
  private final Bookings bookings;
  private final Runs runs;
  private final Settler settler;
  private final RefundComparison refunds;
  private final Findings findings;
  private long withoutOrder;
  private @Nullable String shortfall;
  private @Nullable String looksLike;

  Comparison(StatementDay day, long runId, Bookings bookings, Runs runs, Settler settler) {
    this.day = day;
    this.runId = runId;
    this.bookings = bookings;
    this.runs = runs;
    this.settler = settler;
    findings = new Findings(day, runId, runs);
    refunds = new RefundComparison(day, runId, bookings, runs, settler, findings);
  }

  /** Nothing is settled or stored before the whole statement has been read and found sound. */
  Reading.Result run(@Nullable Statement statement, Path scratch, DoubleConsumer progress)
      throws IOException {
    try (Buckets buckets = new Buckets(day, scratch);
        OddRows oddRows = new OddRows(scratch)) {
      Provenance provenance = new Provenance(day.channel());
      Reading.Result read =
          statement == null
              ? Reading.Result.noTrades(day)
              : new Reading(day, new Placing(day.channel(), bookings, buckets, provenance), oddRows)
                  .read(statement, share -> progress.accept(share * READING_SHARE));
      Map<LocalDate, Run> earlierRuns = runs.since(day.channel(), day.date().minusYears(1));
      Set<LocalDate> compared = comparedDays(earlierRuns);
      OtherDays otherDays = new OtherDays(day, runId, runs.listings(), earlierRuns);
      if (read.listsPayments()) {
        addDue(buckets);
        otherDays.addUnlistedDaysTo(buckets);
      } else {
        shortfall = "the statement lists only refunds";
      }
      looksLike =
          provenance
              .otherChannel(bookings.byNumber(day.channel(), provenance.sample()))
              .orElse(null);
      if (looksLike != null) {
        settler.spareOrdersPaidElsewhere();
      }
      oddRows.forEachBatch(
          batch ->
              findings.store(
                  batch.stream().map(odd -> Difference.of(odd, day)).toList(),
                  List.of(),
                  List.of()));
      for (int bucket = 0; bucket < Buckets.COUNT; bucket++) {
        Collection<Tally> tallies = buckets.tally(bucket);
        otherDays.compare(bucket, tallies);
        List<Tally> unclear = new ArrayList<>();
        for (Tally tally : tallies) {
          if (tally.isUnclear(day)) {
            unclear.add(tally);
          } else {
            findings.matchPayments(tally);
          }
        }
        for (int from = 0; from < unclear.size(); from += ORDERS_PER_QUERY) {
          List<Tally> some =
              unclear.subList(from, Math.min(from + ORDERS_PER_QUERY, unclear.size()));
          Map<String, List<Booking>> attempts = attemptsOf(some);
          otherDays.findOnDueDays(bucket, some, attempts);
          check(some, attempts, read.listsPayments(), compared);
        }
        progress.accept(READING_SHARE + (1 - READING_SHARE) * (bucket + 1) / Buckets.COUNT);
      }
      otherDays.finish();
      if (read.listsRefunds()) {
        refunds.checkDue(earlierRuns);
      }
      return read;
    }
  }

  private void addDue(Buckets buckets) {
    bookings.forEachSucceeded(
        day.channel(),
        day.dueFrom(),
        day.dueUntil(),
        (booking, alone) -> {
          findings.expect(booking);
          String number = booking.number();
          if (number == null) {
            withoutOrder++;
          } else {
            buckets.addDue(number, booking, alone && !booking.isStray());
          }
        });
  }

  private static Set<LocalDate> comparedDays(Map<LocalDate, Run> earlierRuns) {
    return earlierRuns.values().stream()
        .filter(Run::listsAllPayments)
        .map(Run::date)
        .collect(Collectors.toSet());
  }

  /** A number that no attempt has is held against the attempts of its merchant's order. */
  private Map<String, List<Booking>> attemptsOf(List<Tally> tallies) {
    Map<String, List<Booking>> attempts =
        new HashMap<>(bookings.byNumber(day.channel(), numbersOf(tallies)));
    Map<String, List<Booking>> byOrder =
        bookings.byNumber(
            day.channel(),
            tallies.stream().map(tally -> tally.merchantOrder).filter(Objects::nonNull).toList());
    for (Tally tally : tallies) {
      if (tally.merchantOrder != null) {
        attempts.put(tally.order, byOrder.getOrDefault(tally.merchantOrder, List.of()));
      }
    }
    return attempts;
  }

  private static List<String> numbersOf(List<Tally> tallies) {
    return tallies.stream().map(tally -> tally.order).toList();
  }

  private void check(
      List<Tally> tallies,
      Map<String, List<Booking>> attempts,
      boolean listsPayments,
      Set<LocalDate> compared) {
    Map<String, List<Carried>> earlier =
        runs.carriedInto(runId, day.channel(), day.date(), numbersOf(tallies));
    Set<String> ended =
        bookings.withEndedLocks(
            attempts.values().stream()
                .filter(ofOneOrder -> ofOneOrder.size() > 1)
                .flatMap(List::stream)
                .filter(Booking::succeeded)
                .map(Booking::attempt)
                .toList());
    List<Difference> differences = new ArrayList<>();
    List<Carried> carried = new ArrayList<>();
    List<Refunded> refunded = new ArrayList<>();
    List<Tally> soundlyRefunded = new ArrayList<>();
    for (Tally tally : tallies) {
      OrderCheck check =
          new OrderCheck(
              day,
              tally,
              Uses.of(day, attempts.getOrDefault(tally.order, List.of()), ended),
              earlier.getOrDefault(tally.order, List.of()));
      Optional<LocalDate> unseen =
          check.otherPossibleDays().stream().filter(one -> !compared.contains(one)).findFirst();
      if (listsPayments && unseen.isPresent()) {
        shortfall =
            "a payment may be on the statement of " + unseen.get() + "; reconcile that first";
      }
      List<Difference> found = check.differences(settler, listsPayments && unseen.isEmpty());
      if (found.stream().allMatch(one -> one.kind().isOfRefunds())) {
        findings.matchPayments(tally);
      }
      if (found.stream().noneMatch(one -> one.kind().isOfRefunds())) {
        soundlyRefunded.add(tally);
      }
      differences.addAll(found);
      carried.addAll(check.carried());
      check.refunded().ifPresent(refunded::add);
    }
    findings.store(differences, carried, List.of());
    Set<String> differing = refunds.checkRows(refunded);
    soundlyRefunded.stream()
        .filter(tally -> !differing.contains(tally.order))
        .forEach(findings::matchRefunds);
  }

  Findings findings() {
    return findings;
  }

  /** What another run of this day could do better. */
  @Nullable String shortfall() {
    if (settler.failure() != null) {
      return settler.failure();
    }
    return shortfall != null ? shortfall : refunds.shortfall();
  }

  @Nullable String caveat() {
    List<String> caveats = new ArrayList<>();
    if (looksLike != null) {
      caveats.add(
          "the journal has most of these payments on the channel %s; check that the file is %s's"
              .formatted(looksLike, day.channel()));
    }
    if (withoutOrder > 0) {
      caveats.add(
          withoutOrder
              + " paid payments have no order and were not compared; see payments.order_field");
    }
    if (refunds.renamed() > 0) {
      caveats.add(
          "refunds that are listed under other numbers, and were matched by amount: "
              + refunds.renamed()
              + "; see refunds.reference_field");
    }
    return caveats.isEmpty() ? null : String.join(". ", caveats);
  }
}
