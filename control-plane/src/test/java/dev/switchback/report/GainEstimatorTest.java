package dev.switchback.report;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.switchback.report.GainEstimator.Estimate;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class GainEstimatorTest {
  private static final int SEEDS = 1000;

  private record Channel(double weighted, double share, double rate) {}

  /** A segment, or a time in which nothing changes. */
  private record Stretch(int attempts, Channel first, Channel second) {
    double trueGain() {
      return attempts * (first.share - first.weighted) * (first.rate - second.rate);
    }

    Stream<Shifted> play(SplittableRandom random) {
      List<Channel> channels = List.of(first, second);
      long[][] counts = new long[2][2];
      for (int attempt = 0; attempt < attempts; attempt++) {
        int chosen = random.nextDouble() < first.share ? 0 : 1;
        counts[chosen][random.nextDouble() < channels.get(chosen).rate ? 1 : 0]++;
      }
      List<Shifted> groups = new ArrayList<>();
      for (int index = 0; index < 2; index++) {
        long ratio = Math.round(1000 * channels.get(index).weighted / channels.get(index).share);
        groups.add(new Shifted("route", ratio, false, counts[index][0]));
        groups.add(new Shifted("route", ratio, true, counts[index][1]));
      }
      return groups.stream().filter(group -> group.count() > 0);
    }
  }

  private static Stretch stretch(
      int attempts, double weighted, double share, double firstRate, double secondRate) {
    return new Stretch(
        attempts,
        new Channel(weighted, share, firstRate),
        new Channel(1 - weighted, 1 - share, secondRate));
  }

  /** One for each seed that gave an estimate. */
  private static List<Estimate> simulate(List<Stretch> stretches) {
    return IntStream.rangeClosed(1, SEEDS)
        .mapToObj(SplittableRandom::new)
        .map(random -> stretches.stream().flatMap(one -> one.play(random)).toList())
        .flatMap(groups -> new GainEstimator(groups).estimate().stream())
        .toList();
  }

  private static double coverage(List<Estimate> estimates, double truth) {
    long covering =
        estimates.stream().filter(one -> Math.abs(one.gain() - truth) <= one.margin()).count();
    return (double) covering / estimates.size();
  }

  private static Optional<Estimate> estimate(int exploredSuccesses, int exploredFailures) {
    return new GainEstimator(
            List.of(
                new Shifted("route", 510, true, 8820),
                new Shifted("route", 510, false, 980),
                new Shifted("route", 25_000, true, exploredSuccesses),
                new Shifted("route", 25_000, false, exploredFailures)))
        .estimate();
  }

  static Stream<Arguments> worlds() {
    return Stream.of(
        world("one channel is better", stretch(10_000, .5, .98, .9, .8)),
        world("the rates are equal", stretch(10_000, .5, .98, .85, .85)),
        world("the shift is wrong", stretch(10_000, .5, .98, .7, .9)),
        world("the heavier channel declines nearly all", stretch(10_000, .1, .98, .9, .1)),
        world(
            "segments have different best channels",
            stretch(6000, .7, .98, .95, .85),
            stretch(4000, .7, .02, .5, .7)),
        world(
            "the rates change halfway, and the shares follow late",
            stretch(5000, .5, .98, .9, .75),
            stretch(1000, .5, .98, .6, .85),
            stretch(4000, .5, .02, .6, .85)),
        world(
            "a ramp holds the shift back at first",
            stretch(5000, .25, .33, .9, .7),
            stretch(5000, .5, .98, .9, .7)));
  }

  private static Arguments world(String name, Stretch... stretches) {
    return Arguments.argumentSet(name, List.of(stretches));
  }

  @ParameterizedTest
  @MethodSource("worlds")
  void itCentresOnTheTrueGainAndItsMarginCoversThatNineteenTimesInTwenty(List<Stretch> stretches) {
    double truth = stretches.stream().mapToDouble(Stretch::trueGain).sum();

    List<Estimate> estimates = simulate(stretches);

    double mean = estimates.stream().mapToDouble(Estimate::gain).average().orElseThrow();
    double margin = estimates.stream().mapToDouble(Estimate::margin).average().orElseThrow();
    assertThat(estimates).hasSize(SEEDS);
    assertThat(mean).as("mean of seeds 1 to %s", SEEDS).isCloseTo(truth, within(margin / 15));
    assertThat(coverage(estimates, truth))
        .as("coverage of seeds 1 to %s", SEEDS)
        .isBetween(.93, .97);
  }

  static Stream<Arguments> smallWorlds() {
    return Stream.of(
        world("few are declined", stretch(750, .5, .98, .99, .97)),
        world("the rates are equal", stretch(750, .5, .98, .9, .9)),
        world("half are declined", stretch(750, .5, .98, .6, .5)),
        world("nearly all are declined", stretch(750, .1, .98, .95, .02)));
  }

  @ParameterizedTest
  @MethodSource("smallWorlds")
  void aFewExploredAttemptsThatEndAlikeAreNotTakenForCertainty(List<Stretch> stretches) {
    assertThat(coverage(simulate(stretches), stretches.get(0).trueGain()))
        .as("coverage of seeds 1 to %s", SEEDS)
        .isGreaterThan(.92);
  }

  @Test
  void halfOfTheTrafficMovedToAChannelTenPointsBetterGainsAboutFivePoints() {
    Estimate estimate = estimate(160, 40).orElseThrow();

    assertThat(estimate.gain()).isCloseTo(480, within(.5));
    assertThat(estimate.margin()).isCloseTo(272.6, within(.1));
  }

  @Test
  void tooFewExploredAttemptsGiveNoEstimate() {
    assertThat(new GainEstimator(List.of()).estimate()).isEmpty();
    assertThat(estimate(4, 5)).isEmpty();
    assertThat(estimate(5, 5)).isPresent();
  }
}
