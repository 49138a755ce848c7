package dev.switchback.bench;

import dev.switchback.approval.learner.Learner;
import dev.switchback.approval.learner.Lesson;
import dev.switchback.approval.learner.Results;
import dev.switchback.approval.learner.Sample;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * The daemon's learner under random arrivals, with equal weights. The shares follow the rule of
 * {@code routing/shares.lua} for channels in full health.
 *
 * @param shifts how often the channels that get most of some scheme's payments changed
 */
record ApprovalSimulation(Market.Score score, int shifts) {
  private static final long ANSWER_AND_JOURNAL_MS = 400;
  private static final long ROUND_MS = 200;

  static ApprovalSimulation run(Market market, double perSecond, int payments, long seed) {
    Random random = new Random(seed);
    Learner learner = new Learner();
    Deque<Sample> underWay = new ArrayDeque<>();
    Market.Score score = new Market.Score();
    Lesson lesson = Lesson.NONE;
    double nowMs = 0;
    long roundMs = 0;
    int shifts = 0;
    for (int payment = 0; payment < payments; payment++) {
      nowMs -= 1000 * Math.log(1 - random.nextDouble()) / perSecond;
      if (nowMs >= roundMs + ROUND_MS) {
        roundMs = (long) nowMs / ROUND_MS * ROUND_MS;
        while (!underWay.isEmpty() && underWay.peek().atMs() + ANSWER_AND_JOURNAL_MS <= roundMs) {
          learner.add(underWay.remove());
        }
        Lesson next = learner.lesson(roundMs);
        shifts += allBehind(market, next).equals(allBehind(market, lesson)) ? 0 : 1;
        lesson = next;
      }
      Market.Scheme scheme = market.draw(random);
      Map<String, Lesson.Rate> learned = ratesFor(lesson, scheme);
      int channel = draw(shares(market.channels(), learned), random);
      List<Double> rates = scheme.rates(payment >= payments / 2);
      score.add(rates, channel);
      Results result =
          random.nextDouble() < rates.get(channel) ? Results.APPROVED : Results.DECLINED;
      underWay.add(
          new Sample((long) nowMs, market.channels().get(channel), scheme.name(), false, result));
    }
    return new ApprovalSimulation(score, shifts);
  }

  private static Map<String, Lesson.Rate> ratesFor(Lesson lesson, Market.Scheme scheme) {
    return lesson.segments().stream()
        .filter(segment -> segment.value().equals(scheme.name()))
        .map(Lesson.Apart::channels)
        .findFirst()
        .orElse(lesson.channels());
  }

  private static List<Set<String>> allBehind(Market market, Lesson lesson) {
    return market.schemes().stream().map(scheme -> behind(ratesFor(lesson, scheme))).toList();
  }

  private static Set<String> behind(Map<String, Lesson.Rate> rates) {
    return rates.keySet().stream()
        .filter(channel -> !rates.get(channel).behind().isEmpty())
        .collect(Collectors.toSet());
  }

  private static double[] shares(List<String> channels, Map<String, Lesson.Rate> rates) {
    double[] shares = new double[channels.size()];
    Arrays.fill(shares, 1.0 / shares.length);
    Set<String> givers = behind(rates);
    List<String> takers =
        givers.stream()
            .flatMap(giver -> rates.get(giver).behind().stream())
            .filter(better -> !givers.contains(better))
            .distinct()
            .toList();
    for (String giver : givers) {
      double given = 1.0 / shares.length - Math.max(0.01, 0.02 / givers.size());
      shares[channels.indexOf(giver)] -= given;
      takers.forEach(taker -> shares[channels.indexOf(taker)] += given / takers.size());
    }
    return shares;
  }

  private static int draw(double[] shares, Random random) {
    double left = random.nextDouble();
    int channel = 0;
    while (channel < shares.length - 1 && (left -= shares[channel]) >= 0) {
      channel++;
    }
    return channel;
  }
}
