package dev.switchback.approval.learner;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.switchback.json.Json;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class LearnerTest {
  private final Random random = new Random(1);
  private Learner learner = new Learner();
  private long nowMs;
  private long stepMs = 10;

  private void pay(String segment, String channel, double rate) {
    nowMs += stepMs;
    Results result = random.nextDouble() < rate ? Results.APPROVED : Results.DECLINED;
    learner.add(new Sample(nowMs, channel, segment, false, result));
  }

  private void payBoth(int times, String segment, double rateOfA, double rateOfB) {
    for (int time = 0; time < times; time++) {
      pay(segment, "a", rateOfA);
      pay(segment, "b", rateOfB);
    }
  }

  private Map<String, Lesson.Rate> route() {
    return learner.lesson(nowMs).channels();
  }

  private Map<String, Lesson.Rate> segment(String value) {
    return learner.lesson(nowMs).segments().stream()
        .filter(segment -> segment.value().equals(value))
        .findFirst()
        .orElseThrow()
        .channels();
  }

  private static List<String> behind(Map<String, Lesson.Rate> rates) {
    return rates.keySet().stream().filter(name -> !rates.get(name).behind().isEmpty()).toList();
  }

  @Test
  void eachSegmentHasItsOwnBestChannel() {
    for (int round = 0; round < 500; round++) {
      payBoth(1, "visa", 0.9, 0.7);
      payBoth(1, "amex", 0.6, 0.8);
    }

    assertThat(segment("visa").get("b").behind()).containsExactly("a");
    assertThat(behind(segment("amex"))).containsExactly("a");
    assertThat(segment("visa").get("a").rate()).isCloseTo(0.9, within(0.04));
    assertThat(route().get("a").samples()).isEqualTo(1000);
    assertThat(behind(route())).isEmpty();
  }

  @Test
  void aNewSegmentBorrowsFromItsRouteAtFirstAndThenTriesForItself() {
    payBoth(500, "visa", 0.9, 0.6);
    for (int payment = 0; payment < 200; payment++) {
      pay("amex", "a", 0.5);
    }
    assertThat(segment("amex").get("b")).isEqualTo(new Lesson.Rate(null, 0, List.of("a")));

    for (int payment = 0; payment < 50; payment++) {
      pay("amex", "a", 0.5);
    }
    assertThat(behind(segment("amex"))).isEmpty();
  }

  @Test
  void aChannelThatHasWonTheEasySegmentIsNotTakenForTheRoutesBest() {
    for (int round = 0; round < 3000; round++) {
      pay("easy", round % 10 == 0 ? "b" : "a", 0.95);
      pay("hard", round % 10 == 0 ? "a" : "b", 0.5);
    }

    assertThat(behind(route())).isEmpty();
    assertThat(route().get("a").rate()).isCloseTo(route().get("b").rate(), within(0.05));
  }

  @ParameterizedTest
  @ValueSource(longs = {5, 500})
  void aChannelThatTurnsBadIsLeftSoonHoweverLongItWasGood(long pace) {
    stepMs = pace;
    payBoth(5000, null, 0.9, 0.7);
    assertThat(behind(route())).containsExactly("b");

    payBoth(pace == 5 ? 130 : 50, null, 0.3, 0.7);
    assertThat(behind(route())).containsExactly("a");
  }

  @Test
  void aChannelThatImprovesIsFoundByWhatItIsLeftToExplore() {
    stepMs = 1000;
    payBoth(300, null, 0.8, 0.1);
    for (int payment = 0; payment < 3000; payment++) {
      pay(null, payment % 50 == 0 ? "b" : "a", payment % 50 == 0 ? 0.95 : 0.8);
    }

    assertThat(behind(route())).doesNotContain("b");
  }

  @ParameterizedTest
  @CsvSource({"5, 1.0, 30", "5, 0.9, 2000", "500, 1.0, 2000", "500, 0.9, 200", "500, 1.0, 0"})
  void aBurstOf20DeclinesMovesNothing(long pace, double rate, int before) {
    stepMs = pace;
    payBoth(before, null, rate, rate);
    for (int payment = 0; payment < 200; payment++) {
      payBoth(1, null, payment < 20 ? 0 : rate, rate);
      assertThat(behind(route())).as("after %d", payment).isEmpty();
    }
  }

  /** By the shares that a gateway would have. Returns whether a was ever behind. */
  private boolean payByShares(int times, double rateOfA, double rateOfB) {
    boolean wasBehind = false;
    for (int time = 0; time < times; time++) {
      List<String> behind = behind(route());
      wasBehind |= behind.contains("a");
      boolean isA =
          random.nextDouble() < (behind.isEmpty() ? 0.5 : behind.contains("a") ? 0.02 : 0.98);
      pay(null, isA ? "a" : "b", isA ? rateOfA : rateOfB);
    }
    return wasBehind;
  }

  @ParameterizedTest
  @ValueSource(ints = {35, 45, 60})
  void aRunOfBadCardsSeldomHandsTheTrafficToTheChannelThatItMissed(int cards) {
    stepMs = 1000;
    int inverted = 0;
    for (int run = 0; run < 20; run++) {
      learner = new Learner();
      payByShares(1500, 0.9, 0.7);
      payByShares(cards, 0, 0);
      inverted += payByShares(300, 0.9, 0.7) ? 1 : 0;
    }

    assertThat(inverted).isLessThanOrEqualTo(2);
  }

  @Test
  void theSameRunOfDeclinesDoesIfItGoesOnWhileTheOtherApproves() {
    stepMs = 1000;
    payByShares(1500, 0.9, 0.7);
    payByShares(80, 0, 0.7);

    assertThat(behind(route())).containsExactly("a");
  }

  @Test
  void aChannelThatApprovesNothingStaysBehindWhenTheBestOnesRateChanges() {
    stepMs = 1000;
    payByShares(1500, 0.9, 0);
    for (int payment = 0; payment < 600; payment++) {
      payByShares(1, payment < 300 ? 0.6 : 0.9, 0);
      assertThat(behind(route())).containsExactly("b");
    }
  }

  @Test
  void equalChannelsAreSeldomToldApart() {
    int toldApart = 0;
    for (int run = 0; run < 100; run++) {
      learner = new Learner();
      boolean wasBehind = false;
      for (int round = 0; round < 300; round++) {
        payBoth(20, null, 0.8, 0.8);
        wasBehind |= !behind(route()).isEmpty();
      }
      toldApart += wasBehind ? 1 : 0;
    }

    assertThat(toldApart).isLessThanOrEqualTo(2);
  }

  @Test
  void aGapOfLessThanAPointMovesNothingHoweverCertain() {
    for (int round = 0; round < 100; round++) {
      nowMs += 1000;
      learner.add(new Sample(nowMs, "a", null, false, new Results(9000, 1000, 0, 0)));
      learner.add(new Sample(nowMs, "b", null, false, new Results(8950, 1050, 0, 0)));
    }

    assertThat(behind(route())).isEmpty();
  }

  @Test
  void retriesOfDeclinedOrdersTeachNothing() {
    payBoth(100, null, 1, 1);
    learner.add(new Sample(nowMs, "b", null, true, new Results(0, 500, 0, 0)));

    assertThat(route().get("b")).isEqualTo(new Lesson.Rate(1.0, 100, List.of()));
  }

  @Test
  void aChannelWhoseSuccessesAreNeverToldIsNeitherAheadNorBehind() {
    learner.add(new Sample(0, "deaf", null, false, new Results(0, 50, 0, 950)));
    payBoth(500, null, 0.9, 0.3);

    assertThat(route().get("deaf")).isEqualTo(new Lesson.Rate(null, 1000, List.of()));
    assertThat(route().get("b").behind()).containsExactly("a");
  }

  @Test
  void valuesWithoutEndAreLearnedAsTheRouteAndPushOutNoRealSegment() {
    for (int round = 0; round < 20_000; round++) {
      payBoth(1, round % 10 == 0 ? "visa" : "junk " + round, 0.9, 0.5);
    }

    assertThat(learner.lesson(nowMs).segments()).map(Lesson.Apart::value).containsExactly("visa");
    assertThat(learner.lesson(nowMs).segments().get(0).traffic()).isCloseTo(0.1, within(0.01));
    assertThat(behind(route())).containsExactly("b");
  }

  @Test
  void noMoreThan32SegmentsAreLearnedApartAndOneThatEndsMakesRoom() {
    for (int round = 0; round < 4000; round++) {
      payBoth(1, "old " + round % 40, 0.9, 0.9);
    }
    assertThat(learner.lesson(nowMs).segments()).hasSize(32);

    payBoth(3000, "new", 0.9, 0.9);
    assertThat(learner.lesson(nowMs).segments()).map(Lesson.Apart::value).containsExactly("new");
  }

  @Test
  void afterSixIdleHoursNothingIsKnown() {
    payBoth(500, "visa", 0.9, 0.3);

    assertThat(learner.lesson(nowMs + Learner.MEMORY.toMillis() + 1)).isEqualTo(Lesson.NONE);
  }

  @Test
  void aLessonHasNoEmptyListForLuaToMisread() {
    payBoth(30, null, 1, 0);
    payBoth(10, null, 1, 0);

    assertThat(Json.write(learner.lesson(nowMs)))
        .isEqualTo(
            """
            {"channels":{"a":{"rate":1.0,"samples":40},"b":{"rate":0.0,"samples":40,"behind":["a"]}}}""");
  }
}
