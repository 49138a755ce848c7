package dev.switchback.approval.learner;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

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

  /** A segment's rates, and its part of the route's traffic. */
  private record Stratum(double part, Map<String, Evidence> rates) {}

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
          strata.add(new Stratum(Math.max(LEAST_PART, part), segment.evidence()));
        });
    strata.removeIf(stratum -> stratum.rates().isEmpty());
    Map<String, Double> samples = new TreeMap<>();
    strata.forEach(
        stratum ->
            stratum
                .rates()
                .forEach((channel, rate) -> samples.merge(channel, rate.attempts(), Double::sum)));
    Map<String, Evidence> rates = new TreeMap<>();
    samples.keySet().forEach(channel -> rates.put(channel, overAll(strata, channel)));
    ranking = ranking.next(rates);
    Map<String, Lesson.Rate> learned = new TreeMap<>();
    rates.forEach(
        (channel, rate) ->
            learned.put(
                channel,
                Lesson.Rate.of(
                    rate, samples.getOrDefault(channel, 0.0), ranking.aheadOf(channel))));
    return learned;
  }

  /**
   * What the channel would approve of the route's whole mix. Its plain total would flatter a
   * channel that has won the easy segments. A segment that it has not had only adds doubt.
   */
  private static Evidence overAll(List<Stratum> strata, String channel) {
    double whole = strata.stream().mapToDouble(Stratum::part).sum();
    double seen = 0;
    double least = 0;
    double most = 0;
    double burst = 0;
    double doubt = 0;
    for (Stratum stratum : strata) {
      double part = stratum.part() / whole;
      Evidence own = stratum.rates().get(channel);
      doubt += part * part / (own == null ? 1 : own.attempts());
      if (own != null) {
        seen += part;
        least += part * own.least();
        most += part * own.most();
        burst += part * own.burst() / own.attempts();
      }
    }
    return new Evidence(1 / doubt, least / seen, most / seen, burst / seen / doubt);
  }
}
