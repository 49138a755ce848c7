package dev.switchback.approval.learner;

import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Payments that are alike, and how each channel does with them. */
final class Segment {
  /** So long it keeps to what its route has shown. Longer, and it would hardly try the others. */
  private static final int BORROWING_ATTEMPTS = 200;

  /** So many on other channels show that they are getting traffic again. */
  private static final int ATTEMPTS_TO_RESTART = 3;

  private final Map<String, History> histories = new HashMap<>();
  private Ranking ranking;
  private long borrowsFor;
  private @Nullable History fallen;
  private long othersSinceFall;

  Segment(Ranking ofRoute) {
    ranking = ofRoute;
    borrowsFor = ofRoute.isLevel() ? 0 : BORROWING_ATTEMPTS;
  }

  void add(Sample sample) {
    borrowsFor -= sample.results().total();
    History history = histories.computeIfAbsent(sample.channel(), channel -> new History());
    if (history.add(sample.atMs(), sample.results())) {
      history.change().ifPresent(change -> forget(sample, history, change));
      rank(ranking);
    }
    if (fallen != null) {
      awaitOthers(fallen, sample, history);
    }
  }

  boolean isBorrowing() {
    return borrowsFor > 0;
  }

  private void rank(Ranking borrowed) {
    ranking = isBorrowing() ? borrowed : ranking.next(histories.keySet(), this::beside);
  }

  Evidence beside(String channel, String other) {
    History own = histories.get(channel);
    return own == null ? Evidence.NONE : own.beside(histories.getOrDefault(other, own));
  }

  /**
   * A run of bad cards looks like a fall, and hits the channel that has the traffic. So a fall
   * costs a channel its lead, and only a fresh comparison can put it behind.
   */
  private void forget(Sample latest, History history, History.Change change) {
    history.forgetBefore(change.atMs());
    history.compareFrom(change.atMs());
    if (!change.isRise() && ranking.aheadOf(latest.channel()).isEmpty()) {
      history.compareFrom(latest.atMs() + 1);
      fallen = history;
      othersSinceFall = 0;
    }
  }

  /** Payments that are under way still go by the old shares. */
  private void awaitOthers(History waiting, Sample latest, History ofLatest) {
    waiting.compareFrom(latest.atMs() + 1);
    othersSinceFall += ofLatest.equals(waiting) ? 0 : latest.results().total();
    if (othersSinceFall >= ATTEMPTS_TO_RESTART) {
      histories.values().forEach(History::endBatch);
      fallen = null;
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
