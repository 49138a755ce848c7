package dev.switchback.drill;

import static org.assertj.core.api.Assertions.assertThat;

import dev.switchback.drill.ScheduledFault.Kind;
import dev.switchback.drill.Trace.Outcome;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeSet;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RefusalAuditTest {
  private final List<Trace.Request> requests = new ArrayList<>();

  private void answer(Outcome outcome, long... timesMs) {
    for (long atMs : timesMs) {
      requests.add(new Trace.Request(atMs, atMs, 1, outcome));
    }
  }

  /** Each fault lasts from 10 s to 13 s. */
  private boolean isBreach(Kind... kinds) {
    List<ScheduledFault> faults =
        List.of(kinds).stream().map(kind -> new ScheduledFault(kind, "0", 10_000, 3000)).toList();
    return !RefusalAudit.of(requests, faults, new TreeSet<>()).cases().isEmpty();
  }

  @ParameterizedTest(name = "{1} until {2} ms, with {0}: a breach is {3}")
  @CsvSource(
      textBlock =
          """
          EMPTY_REDIS, UNAVAILABLE, 20000, false
          EMPTY_REDIS, UNAVAILABLE, 20001, true
          KILL_LEADER, UNAVAILABLE, 12001, true
          HANG, UNAVAILABLE, 12001, true
          HANG, NO_CHANNEL, 20000, false
          EMPTY_REDIS, NO_CHANNEL, 12001, true
          KILL_DATABASE, LOCKED, 31000, false
          KILL_DATABASE, LOCKED, 31001, true
          KILL_WORKER, LOCKED, 23001, true
          RELOAD, NO_RESULT, 99000, false
          """)
  void aRefusalMayOutlastOnlyAFaultThatCanCauseItAndOnlyByItsLimit(
      Kind fault, Outcome refusal, long untilMs, boolean isBreach) {
    answer(refusal, LongStream.rangeClosed(10_000, untilMs).toArray());

    assertThat(isBreach(fault)).isEqualTo(isBreach);
  }

  @Test
  void anOrderThatComesAgainMayNeedTheJournal() {
    answer(Outcome.CONCLUDED, 0);
    answer(Outcome.UNAVAILABLE, 10_000, 15_000);

    assertThat(isBreach(Kind.KILL_LEADER)).isFalse();
  }

  @Test
  void soMayOneThatWasRefusedARetentionAgo() {
    answer(Outcome.UNAVAILABLE, -10_000, 10_000, 15_000);

    assertThat(isBreach(Kind.KILL_LEADER)).isFalse();
  }

  @ParameterizedTest
  @CsvSource({"4999, 0, 0", "5001, 0, 1", "30000, 25000, 0", "30000, 24999, 1", "30000, 31000, 1"})
  void andANewOneWhileRedisIsCheckedOrRefilled(long killedMs, long refillingMs, int breaches) {
    answer(Outcome.UNAVAILABLE, killedMs + 1, killedMs + 3000);
    List<ScheduledFault> faults =
        List.of(
            new ScheduledFault(Kind.EMPTY_REDIS, "0", 0, 0),
            new ScheduledFault(Kind.KILL_DATABASE, "0", killedMs, 3000));

    assertThat(RefusalAudit.of(requests, faults, new TreeSet<>(List.of(refillingMs))).cases())
        .hasSize(breaches);
  }

  @Test
  void theTimeBeforeAFaultCountsAndTwoFaultsAtOnceExplainNoMoreThanOne() {
    answer(Outcome.LOCKED, 0, 21_001);

    assertThat(isBreach(Kind.EMPTY_REDIS, Kind.FILL_REDIS)).isTrue();
  }

  @Test
  void anOutageIsNotTakenToLastUntilTheCustomersNextTry() {
    answer(Outcome.UNAVAILABLE, 7000, 11_000, 22_000);

    assertThat(isBreach(Kind.EMPTY_REDIS)).isFalse();
  }

  @Test
  void anotherAnswerEndsARun() {
    answer(Outcome.UNAVAILABLE, 0, 1500);
    answer(Outcome.NO_RESULT, 2000);
    answer(Outcome.UNAVAILABLE, 2500, 4000);

    assertThat(isBreach()).isFalse();
  }
}
