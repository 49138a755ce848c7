package dev.switchback.approval.learner;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * One channel's results in one segment, in batches that grow coarser with age.
 *
 * <p>A window of fixed length is either too short to see a small gap, or too long to see a channel
 * turn bad. So this one grows, and is cut where its newer part differs from its older by more than
 * chance.
 */
final class History {
  private static final int BATCH_ATTEMPTS = 10;
  private static final long BATCH_MS = 300;
  private static final int MOST_BATCHES = 48;

  /** A change must show in each of so many newest batches, which a burst does not. */
  private static final int LASTING_BATCHES = 3;

  private static final double CHANGE_DEVIATIONS = 5.2;
  private static final double DEVIATIONS_WITHOUT_BURST = 3;
  private static final double LEAST_CHANGE = 0.02;

  /** The burst is the longest run of unpaid attempts that reaches into it. */
  private record Batch(long fromMs, Results results, long burst) {
    Batch plus(Results more, long otherBurst) {
      return new Batch(fromMs, results.plus(more), Math.max(burst, otherBurst));
    }
  }

  record Change(long atMs, boolean isRise) {}

  private final List<Batch> batches = new ArrayList<>();
  private Results total = Results.NONE;
  private boolean isLastOpen;
  private long unpaidInARow;
  private long comparedFromMs = Long.MIN_VALUE;

  boolean isEmpty() {
    return batches.isEmpty();
  }

  Evidence evidence() {
    return since(Long.MIN_VALUE);
  }

  /**
   * Over the time that both have. It may have been the customers who changed, and not a channel.
   */
  Evidence beside(History other) {
    return other.equals(this) ? evidence() : since(Math.max(comparedFromMs, other.comparedFromMs));
  }

  private Evidence since(long fromMs) {
    Results results = total;
    long burst = 0;
    for (Batch batch : batches) {
      if (batch.fromMs() < fromMs) {
        results = results.minus(batch.results());
      } else {
        burst = Math.max(burst, batch.burst());
      }
    }
    return results.total() == 0 ? Evidence.NONE : results.evidence(burst);
  }

  void compareFrom(long atMs) {
    comparedFromMs = Math.max(comparedFromMs, atMs);
  }

  /** So that a comparison can begin here. */
  void endBatch() {
    isLastOpen = false;
    unpaidInARow = 0;
  }

  /** Returns whether this completes a batch. */
  boolean add(long atMs, Results results) {
    Batch open = isLastOpen ? batches.remove(batches.size() - 1) : new Batch(atMs, Results.NONE, 0);
    unpaidInARow += results.unpaid();
    Batch grown = open.plus(results, unpaidInARow);
    unpaidInARow = results.unpaid() == results.total() ? unpaidInARow : results.unpaid();
    batches.add(grown);
    total = total.plus(results);
    isLastOpen = grown.results().total() < BATCH_ATTEMPTS || atMs - grown.fromMs() < BATCH_MS;
    if (batches.size() > MOST_BATCHES) {
      mergeTwo();
    }
    return !isLastOpen;
  }

  /** Those that are smallest beside all that came after them. */
  private void mergeTwo() {
    int best = 0;
    double least = Double.MAX_VALUE;
    long newer = total.total();
    for (int index = 0; index + 1 < batches.size() - LASTING_BATCHES; index++) {
      double size = size(index) + size(index + 1);
      if (size / newer < least) {
        best = index;
        least = size / newer;
      }
      newer -= size(index);
    }
    Batch second = batches.remove(best + 1);
    batches.set(best, batches.get(best).plus(second.results(), second.burst()));
  }

  private long size(int index) {
    return batches.get(index).results().total();
  }

  /** When the rate changed, if it has. */
  Optional<Change> change() {
    Change found = null;
    long burst = 0;
    double clearest = CHANGE_DEVIATIONS;
    Results newer = Results.NONE;
    for (int index = batches.size() - 1; index > 0; index--) {
      newer = newer.plus(batches.get(index).results());
      burst = Math.max(burst, batches.get(index).burst());
      Evidence before = total.minus(newer).evidence().atLeast();
      Evidence after = newer.evidence(burst).atLeast();
      double deviations = Math.max(after.leadOver(before), before.leadOver(after));
      if (deviations > clearest
          && batches.size() - index >= LASTING_BATCHES
          && lasts(before, after)) {
        clearest = deviations;
        found = new Change(batches.get(index).fromMs(), after.gapTo(before) > 0);
      }
    }
    return Optional.ofNullable(found);
  }

  private boolean lasts(Evidence before, Evidence after) {
    double change = after.gapTo(before);
    boolean isBurst = change < 0 && before.leadOver(after.forgiven()) < DEVIATIONS_WITHOUT_BURST;
    if (isBurst || Math.abs(change) < LEAST_CHANGE) {
      return false;
    }
    return batches.subList(batches.size() - LASTING_BATCHES, batches.size()).stream()
        .allMatch(batch -> batch.results().evidence().gapTo(before) / change >= 0.5);
  }

  void forgetBefore(long atMs) {
    while (!batches.isEmpty() && batches.get(0).fromMs() < atMs) {
      total = total.minus(batches.remove(0).results());
    }
    isLastOpen = isLastOpen && !batches.isEmpty();
  }
}
