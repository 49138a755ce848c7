package dev.switchback.reconcile;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.IntStream;

/**
 * Tells from a sample of its payments that a file looks like another channel's. That is a guess,
 * since two channels may share an account or order numbers, so it never refuses a file.
 */
final class Provenance {
  private static final int MOST_SAMPLED = 2000;

  /** Fewer rows from elsewhere may well be double charges. */
  private static final int LEAST_FOREIGN = 3;

  private static final int FOREIGN_PER_OWN = 10;

  private final String channel;
  private List<String> sample = new ArrayList<>();
  private long seen;
  private long stride = 1;

  Provenance(String channel) {
    this.channel = channel;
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

  List<String> sample() {
    return sample;
  }

  /** The other channel that most of the file was paid on. {@code attempts} are the sample's. */
  Optional<String> otherChannel(Map<String, List<Booking>> attempts) {
    long own = 0;
    Map<String, Long> origins = new TreeMap<>();
    for (String number : sample) {
      List<Booking> known = attempts.getOrDefault(number, List.of());
      List<Booking> here = known.stream().filter(one -> one.channel().equals(channel)).toList();
      if (!here.stream().allMatch(Booking::isUnpaid)) {
        own++;
      } else if (here.isEmpty()) {
        // An order that failed here and was paid elsewhere may have been charged on both.
        known.stream()
            .filter(Booking::succeeded)
            .findFirst()
            .ifPresent(paid -> origins.merge(paid.channel(), 1L, Long::sum));
      }
    }
    long foreign = origins.values().stream().mapToLong(Long::longValue).sum();
    return foreign >= LEAST_FOREIGN
            && 2 * foreign > sample.size()
            && foreign > FOREIGN_PER_OWN * own
        ? origins.entrySet().stream().max(Map.Entry.comparingByValue()).map(Map.Entry::getKey)
        : Optional.empty();
  }
}
