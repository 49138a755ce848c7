package dev.switchback.payment.sync;

import static dev.switchback.payment.PaymentState.IN_FLIGHT;
import static dev.switchback.payment.PaymentState.PENDING;
import static dev.switchback.payment.PaymentState.SUCCEEDED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.switchback.Unavailable;
import dev.switchback.payment.Crash;
import dev.switchback.payment.FakeRedis.Copy;
import dev.switchback.payment.PaymentState;
import dev.switchback.payment.Step;
import dev.switchback.payment.WithStores;
import java.time.Duration;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class JournalSyncTest extends WithStores {
  private final SyncDaemon daemon = newDaemon();

  @BeforeEach
  void checkTheNewRedis() {
    daemon.step();
  }

  @ParameterizedTest(name = "a copy from {0} is offered: {1}")
  @CsvSource({"this epoch, last lost", "an earlier epoch, early last lost"})
  void aCopyFromThisEpochIsGivenOnlyTheTail(String copyFrom, String offered) {
    journalled("early", PENDING);
    journalled("last", PENDING);
    Copy copy = redis.copy();
    journalled("lost", PENDING);
    if (copyFrom.equals("an earlier epoch")) {
      recoverFrom(redis.copy());
    }

    recoverFrom(copy);

    assertThat(redis.offered).containsExactlyInAnyOrder(offered.split(" ", -1));
    assertThat(daemon.metric("restored_total")).isEqualTo(1);
    assertInStep();
  }

  @Test
  void theTailIncludesAChangeFromTheMillisecondOfTheCopy() {
    redis.write("kept", PENDING);
    Copy copy = redis.copy();
    journalled("lost", PENDING);

    recoverFrom(copy);

    assertInStep();
  }

  @ParameterizedTest(name = "{0} with conflict {1}, {2} minutes old, is given back: {3}")
  @CsvSource({
    "SUCCEEDED,             , 59,  true",
    "SUCCEEDED,             , 61,  false",
    "FAILED,                , 59,  true",
    "FAILED,                , 61,  false",
    "IN_FLIGHT,             , 999, true",
    "UNKNOWN,               , 999, true",
    "PENDING,               , 999, true",
    "CANCELLED, late_success, 999, true"
  })
  void anEmptyRedisIsGivenAllThatIsRetainedAndAllThatIsUnfinished(
      PaymentState state, String conflict, int ageMinutes, boolean givenBack) {
    redis.write("a", "wechat", state, conflict);
    daemon.step();
    clock.advance(Duration.ofMinutes(ageMinutes));

    recoverFrom(Copy.EMPTY);

    assertThat(redis.offered.contains("a")).isEqualTo(givenBack);
  }

  @Test
  void retentionStartsOnlyWhenTheJournalHasThePayment() {
    redis.write("a", SUCCEEDED);
    clock.advance(Duration.ofDays(1));
    daemon.step();

    clock.advance(Duration.ofMinutes(59));
    assertThat(redis.lookUp("a")).isPresent();
    clock.advance(Duration.ofMinutes(2));
    assertThat(redis.lookUp("a")).isEmpty();
  }

  @Test
  void theWholeStreamIsDrainedBeforeACheckAndEveryBatchIsGivenBack() {
    IntStream.range(0, 1001).forEach(i -> redis.write("p" + i, PENDING));
    redis.comeBackAs(redis.copy());

    assertThat(daemon.step()).as("changes are left").isTrue();
    assertThat(redis.instance().isVerified()).isFalse();
    assertThat(daemon.step()).as("changes are left").isFalse();
    assertThat(redis.instance().isVerified()).isTrue();

    recoverFrom(Copy.EMPTY);
    assertThat(redis.offered).hasSize(1001);
    assertThat(redis.payments()).hasSize(1001);
  }

  @ParameterizedTest(name = "Redis is emptied {0}")
  @ValueSource(strings = {"after instance", "before restore", "after restore", "before verify"})
  void aRedisThatRestartsDuringItsCheckStaysClosedUntilTheNext(String moment) {
    journalled("a", PENDING);
    redis.comeBackAs(redis.copy());
    daemon.at(moment, () -> redis.comeBackAs(Copy.EMPTY));

    assertThatThrownBy(daemon::step).isInstanceOf(Unavailable.class);
    assertThat(redis.instance().isVerified()).isFalse();

    daemon.step();
    assertInStep();
  }

  @ParameterizedTest(name = "only {0} has the success, and the daemon dies {1}")
  @CsvSource({
    "Redis,       before append",
    "Redis,       after append",
    "Redis,       after journalled",
    "the journal, after append",
    "the journal, after journalled",
    "the journal, after beginCheck",
    "the journal, before restore",
    "the journal, after restore",
    "the journal, after beginEpoch",
    "the journal, after verify"
  })
  void theNextDaemonFinishesWhatADeadOneBegan(String holder, String moment) {
    redis.write("a", IN_FLIGHT);
    Copy older = redis.copy();
    redis.write("a", SUCCEEDED);
    if (holder.equals("Redis")) {
      redis.comeBackAs(redis.copy());
    } else {
      daemon.step();
      redis.comeBackAs(older);
    }
    daemon.at(
        moment,
        () -> {
          throw new Crash();
        });
    assertThatThrownBy(daemon::step).isInstanceOf(Crash.class);
    assertThat(redis.instance().isVerified()).isEqualTo(moment.equals("after verify"));

    newDaemon().step();

    assertInStep();
    assertThat(journal.history("a").timeline())
        .extracting(Step::status)
        .containsExactly(IN_FLIGHT, SUCCEEDED);
  }

  @ParameterizedTest(name = "the other daemon checks {0}")
  @ValueSource(strings = {"after oldestChanges", "before append"})
  void aBatchThatWasReadBeforeAnotherDaemonsCheckIsRefused(String moment) {
    journalled("a", PENDING);
    Copy copy = redis.copy();
    redis.write("a", SUCCEEDED);
    daemon.at(
        moment,
        () -> {
          redis.comeBackAs(copy);
          newDaemon().step();
        });

    assertThatThrownBy(daemon::step).isInstanceOf(Unavailable.class);

    assertInStep();
  }

  @Test
  void entriesGoOnRisingOnAServerWhoseClockIsBehind() {
    journalled("a", PENDING);
    redis.clockLag = Duration.ofMinutes(1);

    recoverFrom(Copy.EMPTY);

    assertThat(redis.write("b", PENDING).entryMs()).isGreaterThan(journal.log().newestEntryMs());
  }

  @ParameterizedTest(name = "Sentinel {0}, {1} replicas syncing: open after {2} ms")
  @CsvSource({"false, 1, 0", "true, , 0", "true, 0, 2000", "true, 1, 60000"})
  void onlyAPrimaryThatRestartedUnderSentinelWaitsForItsReplicas(
      boolean underSentinel, Integer syncing, long waitMs) {
    SyncDaemon leader = new SyncDaemon(redis, journal, clock, underSentinel);
    redis.syncingReplicas = syncing;

    // Twice, since each restart begins the wait anew.
    for (int restart = 0; restart < 2; restart++) {
      redis.comeBackAs(redis.copy());
      if (waitMs > 0) {
        leader.step();
        clock.advance(Duration.ofMillis(waitMs - 1));
        leader.step();
        assertThat(redis.instance().isVerified()).isFalse();
        clock.advance(Duration.ofMillis(1));
      }
      leader.step();
      assertThat(redis.instance().isVerified()).isTrue();
    }
  }

  @Test
  void aClockThatIsSetBackDoesNotProlongTheWaitForReplicas() {
    SyncDaemon leader = new SyncDaemon(redis, journal, clock, true);
    redis.syncingReplicas = 1;
    redis.comeBackAs(redis.copy());
    leader.step();

    redis.clockLag = Duration.ofHours(1);
    leader.step();

    assertThat(redis.instance().isVerified()).isTrue();
  }

  @ParameterizedTest(name = "after a check against {0}, the split gauge is {1}")
  @CsvSource({"this journal, 0", "another journal, 1"})
  void aRedisThatWasCheckedAgainstAnotherJournalIsReported(String against, double split) {
    daemon.step();
    String own = redis.instance().epoch();
    recoverFrom(redis.copy());
    redis.comeBackAs(redis.copy());
    redis.verify(redis.instance().ticket(), against.equals("this journal") ? own : "other.1", 0);
    SyncDaemon next = newDaemon();

    daemon.step();
    next.step();

    assertThat(daemon.metric("split")).isEqualTo(split);
    assertThat(next.metric("split")).isEqualTo(split);
  }

  private SyncDaemon newDaemon() {
    return new SyncDaemon(redis, journal, clock, false);
  }

  private void journalled(String attempt, PaymentState state) {
    redis.write(attempt, state);
    daemon.step();
    clock.advance(Duration.ofSeconds(1));
  }

  private void recoverFrom(Copy copy) {
    redis.comeBackAs(copy);
    daemon.step();
  }

  private void assertInStep() {
    assertThat(redis.instance().isVerified()).isTrue();
    assertThat(redis.instance().backlog()).isZero();
    assertThat(redis.payments()).isNotEmpty().hasSameElementsAs(journal.records());
  }
}
