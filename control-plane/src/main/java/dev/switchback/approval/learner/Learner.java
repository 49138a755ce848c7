package dev.switchback.approval.learner;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;

/**
 * Learns one route's approval rates: samples in, in the order in which they began, and a lesson
 * out. For one thread.
 */
public final class Learner {
  public static final Duration MEMORY = Duration.ofHours(6);

  private static final double LEAST_PART = 1e-6;

  private final Mix mix = new Mix();
  private final Map<String, Segment> segments = new TreeMap<>();
  private Ranking ranking = Ranking.LEVEL;

  /** A segment, and its part of the route's traffic. */
  private record Stratum(double part, Segment segment, Map<String, Evidence> rates) {}

  public void add(Sample sample) {
    if (sample.followsDecline()) {
      return;
    }
    String value = mix.count(sample.segment(), sample.results().total());
    if (!segments.containsKey(value)) {
      rankRoute();
    }
    segments.computeIfAbsent(value, any -> new Segment(ranking)).add(sample);
  }

  public Lesson lesson(long nowMs) {
    segments.values().forEach(segment -> segment.forgetBefore(nowMs - MEMORY.toMillis()));
    Map<String, Lesson.Rate> ofRoute = rankRoute();
    List<Lesson.Apart> apart = new ArrayList<>();
    mix.parts()
        .forEach(
            (value, part) -> {
              Segment segment = segments.get(value);
              if (segment != null && !value.equals(Mix.REST) && !segment.evidence().isEmpty()) {
                apart.add(new Lesson.Apart(value, Lesson.rounded(part), segment.rates(ranking)));
              }
            });
    apart.sort(Comparator.comparingDouble(Lesson.Apart::traffic).reversed());
    return new Lesson(List.of(), ofRoute, apart);
  }

  private Map<String, Lesson.Rate> rankRoute() {
    Map<String, Double> parts = mix.parts();
    segments.keySet().retainAll(parts.keySet());
    List<Stratum> strata = new ArrayList<>();
    segments.forEach(
        (value, segment) -> {
          // One that borrows has hardly tried the other channels, and would only add doubt.
          double part = segment.isBorrowing() ? 0 : parts.getOrDefault(value, 0.0);
          strata.add(new Stratum(Math.max(LEAST_PART, part), segment, segment.evidence()));
        });
    strata.removeIf(stratum -> stratum.rates().isEmpty());
    Map<String, Double> samples = new TreeMap<>();
    strata.forEach(
        stratum ->
            stratum
                .rates()
                .forEach((channel, rate) -> samples.merge(channel, rate.attempts(), Double::sum)));
    ranking =
        ranking.next(
            samples.keySet(),
            (channel, other) -> overAll(strata, one -> one.segment().beside(channel, other)));
    Map<String, Lesson.Rate> learned = new TreeMap<>();
    samples.forEach(
        (channel, count) -> {
          Evidence rate = overAll(strata, one -> one.rates().getOrDefault(channel, Evidence.NONE));
          learned.put(channel, Lesson.Rate.of(rate, count, ranking.aheadOf(channel)));
        });
    return learned;
  }

  /**
   * What a channel would approve of the route's whole mix. Its plain total would flatter a channel
   * that has won the easy segments. A segment that it has not had only adds doubt.
   */
  private static Evidence overAll(List<Stratum> strata, Function<Stratum, Evidence> ofChannel) {
    double whole = strata.stream().mapToDouble(Stratum::part).sum();
    double seen = 0;
    double least = 0;
    double most = 0;
    double burst = 0;
    double doubt = 0;
    for (Stratum stratum : strata) {
      double part = stratum.part() / whole;
      Evidence own = ofChannel.apply(stratum);
      doubt += part * part / Math.max(1, own.attempts());
      if (own.attempts() > 0) {
        seen += part;
        least += part * own.least();
        most += part * own.most();
        burst += part * own.burst() / own.attempts();
      }
    }
    return seen == 0
        ? Evidence.NONE
        : new Evidence(1 / doubt, least / seen, most / seen, burst / seen / doubt);
  }
}
