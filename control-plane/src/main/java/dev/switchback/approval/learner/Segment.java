package dev.switchback.approval.learner;

import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;

/** Payments that are alike, and how each channel does with them. */
final class Segment {
  /** So long it keeps to what its route has shown. Longer, and it would hardly try the others. */
  private static final int BORROWING_ATTEMPTS = 200;

  private final Map<String, History> histories = new HashMap<>();
  private Ranking ranking;
  private long borrowsFor;

  Segment(Ranking ofRoute) {
    ranking = ofRoute;
    borrowsFor = ofRoute.isLevel() ? 0 : BORROWING_ATTEMPTS;
  }

  void add(Sample sample) {
    borrowsFor -= sample.results().total();
    History history = histories.computeIfAbsent(sample.channel(), channel -> new History());
    if (history.add(sample.atMs(), sample.results())) {
      history.change().ifPresent(change -> forget(history, change));
      rank(ranking);
    }
  }

  boolean isBorrowing() {
    return borrowsFor > 0;
  }

  private void rank(Ranking borrowed) {
    ranking = isBorrowing() ? borrowed : ranking.next(evidence());
  }

  /**
   * It may be the customers who have changed. After a fall the other channels get the traffic, and
   * soon show that too. After a rise they would be left with their old rates.
   */
  private void forget(History changed, History.Change change) {
    if (change.isRise()) {
      forgetBefore(change.atMs());
    } else {
      changed.forgetBefore(change.atMs());
    }
  }

  void forgetBefore(long atMs) {
    histories.values().forEach(history -> history.forgetBefore(atMs));
    histories.values().removeIf(History::isEmpty);
  }

  Map<String, Evidence> evidence() {
    Map<String, Evidence> rates = new HashMap<>();
    histories.forEach((channel, history) -> rates.put(channel, history.evidence()));
    return rates;
  }

  Map<String, Lesson.Rate> rates(Ranking ofRoute) {
    rank(ofRoute);
    Map<String, Lesson.Rate> rates = new TreeMap<>();
    ranking
        .behind()
        .forEach((channel, ahead) -> rates.put(channel, new Lesson.Rate(null, 0, ahead)));
    evidence()
        .forEach(
            (channel, rate) ->
                rates.put(
                    channel, Lesson.Rate.of(rate, rate.attempts(), ranking.aheadOf(channel))));
    return rates;
  }
}
