package dev.switchback.reconcile;

import static java.util.Objects.requireNonNull;

import dev.switchback.Refusal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Refuses a file that reads well but is not this channel's statement of this day, by what the
 * journal knows of a sample of its payments. Compared, it would dispute payments that failed over,
 * and replace the day's true result.
 */
final class Provenance {
  private static final int MOST_SAMPLED = 2000;

  /** Fewer rows from elsewhere may well be double charges, which must be reported. */
  private static final int LEAST_FOREIGN = 3;

  /** A neighbouring day's file has some payments around midnight that fit this day too. */
  private static final int FOREIGN_PER_OWN = 10;

  private final StatementDay day;
  private List<String> sample = new ArrayList<>();
  private boolean isAnyDue;
  private long seen;
  private long stride = 1;

  Provenance(StatementDay day) {
    this.day = day;
  }

  /** The sample stays spread evenly over the file. */
  void addPayment(String number) {
    if (seen++ % stride == 0) {
      sample.add(number);
    }
    if (sample.size() == MOST_SAMPLED) {
      List<String> all = sample;
      sample =
          new ArrayList<>(
              IntStream.range(0, all.size() / 2).mapToObj(i -> all.get(2 * i)).toList());
      stride *= 2;
    }
  }

  /** The journal expects a payment on this day. */
  void addDue() {
    isAnyDue = true;
  }

  List<String> sample() {
    return sample;
  }

  /** {@code attempts} are the sample's, by number, and {@code stored} is the day's run so far. */
  void check(
      String name, Reading.Result read, Map<String, List<Booking>> attempts, @Nullable Run stored) {
    long own = 0;
    Map<String, Long> origins = new TreeMap<>();
    for (String number : sample) {
      List<Booking> known = attempts.getOrDefault(number, List.of());
      if (known.stream().anyMatch(this::mayBeOwn)) {
        own++;
      } else {
        origin(known).ifPresent(origin -> origins.merge(origin, 1L, Long::sum));
      }
    }
    long foreign = origins.values().stream().mapToLong(Long::longValue).sum();
    boolean isAccepted = stored != null && stored.accepted() != null;
    if (foreign >= (isAccepted ? 1 : LEAST_FOREIGN)
        && 2 * foreign > sample.size()
        && foreign > FOREIGN_PER_OWN * own) {
      throw new Refusal(
          "%s: the journal has most of its payments on %s; check the channel and the date"
              .formatted(
                  name,
                  origins.entrySet().stream()
                      .max(Map.Entry.comparingByValue())
                      .orElseThrow()
                      .getKey()));
    }
    if (stored == null || stored.statement() == null || !read.listsPayments()) {
      return;
    }
    long listed = stored.statement().allPayments();
    // On a day with no payments, whatever matched was itself from a wrong file.
    long matched = isAnyDue ? stored.matchedPayments() : 0;
    if (!read.hasRows() && listed > 0 && (matched > 0 || isAccepted)) {
      throw new Refusal(name + ": it has no rows, but the day's stored statement has payments");
    }
    // Where few rows are guarded payments, a sample may miss them all.
    if (own == 0 && matched > 0 && (stride == 1 || 2 * matched > listed)) {
      throw new Refusal(
          name
              + ": it has none of the day's payments, but the stored statement has;"
              + " check the channel and the date");
    }
  }

  private boolean mayBeOwn(Booking booking) {
    if (!booking.channel().equals(day.channel()) || booking.isUnpaid()) {
      return false;
    }
    return !booking.succeeded() || booking.unseen() || day.mayList(booking);
  }

  /** An order that failed here and was paid elsewhere may have been charged on both. */
  private Optional<String> origin(List<Booking> attempts) {
    if (attempts.stream().anyMatch(one -> one.channel().equals(day.channel()) && one.isUnpaid())) {
      return Optional.empty();
    }
    return attempts.stream()
        .filter(one -> one.succeeded() && one.succeededAt() != null)
        .findFirst()
        .map(
            paid ->
                paid.channel().equals(day.channel())
                    ? day.dueDay(requireNonNull(paid.succeededAt())).toString()
                    : "the channel " + paid.channel());
  }
}
