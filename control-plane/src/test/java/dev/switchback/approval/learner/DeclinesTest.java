package dev.switchback.approval.learner;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DeclinesTest {
  private final Random random = new Random(1);
  private Declines declines = new Declines(List.of(), 0);
  private long nowMs;

  private void add(String channel, boolean followsDecline, Results results) {
    declines.add(new Sample(nowMs, channel, null, followsDecline, results));
  }

  /** Returns after how many seconds a channel was first declining, or -1. */
  private int run(int seconds, double perSecond, double rateOfA, double rateOfB) {
    long startMs = nowMs;
    int found = -1;
    while (nowMs - startMs < seconds * 1000L) {
      nowMs += Math.round(1000 / perSecond);
      add("a", false, random.nextDouble() < rateOfA ? Results.APPROVED : Results.DECLINED);
      add("b", false, random.nextDouble() < rateOfB ? Results.APPROVED : Results.DECLINED);
      if (found < 0 && !declines.channels(nowMs).isEmpty()) {
        found = (int) (nowMs - startMs) / 1000;
      }
    }
    return found;
  }

  @ParameterizedTest
  @CsvSource({"100, 0", "100, 0.05", "0.5, 0"})
  void aChannelThatApprovesAlmostNothingIsFoundAfterAMinute(double perSecond, double rate) {
    run(120, perSecond, 0.9, 0.9);

    assertThat(run(90, perSecond, rate, 0.9)).isBetween(55, 70);
    assertThat(declines.channels(nowMs)).containsExactly("a");
  }

  @Test
  void itEndsOnceTheChannelApprovesAgainAndNotWhenThePeerStops() {
    run(70, 10, 0, 0.9);
    run(120, 10, 0, 0);
    assertThat(declines.channels(nowMs)).containsExactly("a");

    run(15, 10, 0.9, 0.9);
    assertThat(declines.channels(nowMs)).isEmpty();
  }

  @Test
  void itEndsAnHourAfterTheChannelsLastAttempt() {
    run(70, 10, 0, 0.9);

    assertThat(declines.channels(nowMs + 59 * 60_000)).containsExactly("a");
    assertThat(declines.channels(nowMs + 61 * 60_000)).isEmpty();
  }

  @Test
  void halfAMinuteOfDeclinesIsNotEnough() {
    assertThat(run(30, 50, 0, 0.9)).isEqualTo(-1);
    assertThat(run(120, 50, 0.9, 0.9)).isEqualTo(-1);
  }

  @Test
  void norIsABurstThatOutnumbersAMinutesApprovals() {
    run(60, 0.2, 1, 1);
    assertThat(run(2, 200, 0, 1)).isEqualTo(-1);
    assertThat(run(120, 0.2, 1, 1)).isEqualTo(-1);
  }

  @Test
  void cardsThatEveryChannelDeclinesBlameNone() {
    assertThat(run(300, 10, 0.02, 0.05)).isEqualTo(-1);
  }

  @ParameterizedTest
  @CsvSource({"0.3", "0.5"})
  void chanceBlamesNoneInAWeekOfThinTraffic(double rate) {
    assertThat(run(7 * 86_400, 0.1, rate, rate)).isEqualTo(-1);
  }

  @Test
  void aStandbyIsAPeerByItsRetriesButIsNotBlamedForThem() {
    for (; nowMs < 70_000; nowMs += 1000) {
      add("primary", false, Results.DECLINED);
      add("standby", true, Results.APPROVED);
      add("gets bad cards", true, Results.DECLINED);
    }

    assertThat(declines.channels(nowMs)).containsExactly("primary");
  }

  @Test
  void anAttemptWhoseEndIsUntoldWasNotDeclined() {
    for (; nowMs < 70_000; nowMs += 1000) {
      add("a", false, Results.DECLINED);
      add("deaf", false, Results.UNTOLD);
    }

    assertThat(declines.channels(nowMs)).containsExactly("a");
  }

  @Test
  void paymentsThatStayOpenMayBeLateCallbacksForSixMinutes() {
    for (; nowMs < 400_000; nowMs += 1000) {
      assertThat(declines.channels(nowMs).isEmpty()).as("at %d", nowMs).isEqualTo(nowMs <= 360_000);
      add("a", false, Results.ABANDONED);
      add("b", false, Results.APPROVED);
    }
  }

  @Test
  void customersWhoWalkAwayAreNotHeldAgainstAChannelBesideOneThatTellsOfNobody() {
    for (; nowMs < 3_000_000; nowMs += 1000) {
      add("a", false, Results.ABANDONED);
      add("deaf", false, Results.UNTOLD);
    }

    assertThat(declines.channels(nowMs)).isEmpty();
  }

  @Test
  void aNewLeaderDoesNotEndWhatItHasNotSeenEnd() {
    declines = new Declines(List.of("a"), nowMs);
    assertThat(declines.channels(nowMs + 60_000)).containsExactly("a");

    run(15, 10, 0.9, 0.9);
    assertThat(declines.channels(nowMs)).isEmpty();
  }
}
