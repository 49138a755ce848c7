package dev.switchback.payment.sync;

import static dev.switchback.payment.PaymentState.IN_FLIGHT;
import static dev.switchback.payment.PaymentState.PENDING;
import static dev.switchback.payment.PaymentState.SUCCEEDED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.switchback.Unavailable;
import dev.switchback.payment.Change;
import dev.switchback.payment.Commits;
import dev.switchback.payment.Crash;
import dev.switchback.payment.FakeRedis;
import dev.switchback.payment.FakeRedis.Copy;
import dev.switchback.payment.Instance;
import dev.switchback.payment.PaymentState;
import dev.switchback.payment.SqlJournal;
import dev.switchback.payment.Step;
import dev.switchback.payment.WithStores;
import java.time.Duration;
import java.util.List;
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

  @Test
  void anEmptyRedisIsOfferedEveryRecordHoweverOld() {
    journalled("a", SUCCEEDED);
    clock.advance(Duration.ofDays(999));

    recoverFrom(Copy.EMPTY);

    assertThat(redis.offered).containsExactly("a");
  }

  @ParameterizedTest(name = "{0} on {1} with conflict {2} leaves: {3}")
  @CsvSource({
    "SUCCEEDED, wechat,             , true",
    "FAILED,    wechat,             , true",
    "IN_FLIGHT, mute,               , false",
    "UNKNOWN,   wechat,             , false",
    "PENDING,   wechat,             , false",
    "UNKNOWN,   mute,               , true",
    "PENDING,   mute,               , true",
    "CANCELLED, mute,   late_success, false"
  })
  void retentionStartsWhenTheJournalHasAPaymentThatNobodyIsAskedAbout(
      PaymentState state, String channel, String conflict, boolean leaves) {
    redis.write("a", channel, state, conflict);
    clock.advance(Duration.ofDays(1));
    daemon.step();

    clock.advance(Duration.ofMinutes(59));
    assertThat(redis.lookUp("a")).isPresent();
    clock.advance(Duration.ofMinutes(2));
    assertThat(redis.lookUp("a").isEmpty()).isEqualTo(leaves);
  }

  @ParameterizedTest(name = "it calls: {0}, has given back: {1}; open after {2} ms")
  @CsvSource({"true, true, 1000", "false, false, 10000", "true, false, 15000"})
  void aCheckWaitsForAKnownGatewayUntilItHasGivenBackOrBeenSilentForTenSeconds(
      boolean calls, boolean hasGivenBack, long waitMs) {
    redis.gateways.put("one", new Instance.Gateway(clock.millis(), true));
    daemon.step();
    redis.gateways.clear();
    redis.noticedAfterMs = 0;
    redis.comeBackAs(Copy.EMPTY);
    SyncDaemon next = newDaemon();
    next.step();
    if (calls) {
      redis.gateways.put("one", new Instance.Gateway(clock.millis() + 5000, hasGivenBack));
    }

    assertOpensAfter(next, waitMs);
  }

  @Test
  void aGatewayThatFellSilentWhileTheJournalKeptUpIsNotWaitedFor() {
    redis.gateways.put("gone", new Instance.Gateway(clock.millis(), true));
    daemon.step();
    clock.advance(Duration.ofSeconds(10));
    daemon.step();
    redis.gateways.clear();

    recoverFrom(Copy.EMPTY);

    assertThat(redis.instance().isVerified()).isTrue();
  }

  @ParameterizedTest(name = "given back {0}")
  @ValueSource(strings = {"before lead", "after lead", "before verify"})
  void aClaimThatIsGivenBackIsInRedisBeforePaymentsResume(String moment) {
    journalled("kept", PENDING);
    Copy copy = redis.copy();
    Change lost = redis.write("lost", IN_FLIGHT);
    redis.comeBackAs(copy);
    daemon.at(moment, () -> redis.giveBack(lost));

    if (catchThrowable(daemon::step) instanceof Unavailable) {
      assertThat(redis.instance().isVerified()).isFalse();
    }
    daemon.finish();

    assertInStep();
    assertThat(redis.lookUp("lost")).contains(lost.payment());
  }

  @Test
  void aLateGatewayWithMoreRevisionsDoesNotUndoASuccess() {
    journalled("a", IN_FLIGHT);
    Copy copy = redis.copy();
    redis.write("a", IN_FLIGHT);
    Change lost = redis.write("a", PENDING);
    recoverFrom(copy);
    journalled("a", SUCCEEDED);

    redis.comeBackAs(redis.copy());
    redis.giveBack(lost);
    daemon.step();

    assertInStep();
    assertThat(redis.lookUp("a").orElseThrow().state()).isEqualTo(SUCCEEDED);
  }

  @ParameterizedTest(name = "of this epoch: {0}")
  @ValueSource(booleans = {true, false})
  void onlyARedisThatMayHaveHolesWaitsForItsStreamToBeDrained(boolean isPrefix) {
    IntStream.range(0, 20_000).forEach(i -> redis.write("p" + i % 10, PENDING));
    Copy copy = redis.copy();
    redis.comeBackAs(
        isPrefix
            ? copy
            : new Copy(
                copy.records(), copy.stream(), copy.lastMs(), copy.lastSeq(), null, null, 0));

    while (!redis.instance().isVerified()) {
      assertThat(daemon.step() || redis.instance().isVerified()).isTrue();
    }

    assertThat(redis.instance().backlog() > 0).isEqualTo(isPrefix);
  }

  @Test
  void paymentsResumeAfterTheNewestPageAndAnotherDaemonCanBringTheRest() {
    int stored = Refill.FIRST_PAGE + 2 * Refill.PAGE + 1;
    // In one millisecond, so that pages end among equal times.
    IntStream.range(1, stored).forEach(i -> redis.write("p" + i, PENDING));
    daemon.finish();
    clock.advance(Duration.ofSeconds(1));
    journalled("newest", PENDING);

    recoverFrom(Copy.EMPTY);

    assertThat(redis.instance().isRefilling()).isTrue();
    assertThat(redis.offered).hasSize(Refill.FIRST_PAGE).startsWith("newest");
    redis.write("meanwhile", PENDING);
    newDaemon().finish();
    assertThat(redis.offered).hasSize(stored).doesNotHaveDuplicates();
    assertThat(redis.instance().isRefilling()).isFalse();
    assertInStep();
  }

  @Test
  void aFailoverDuringARefillDoesNotCutItShort() {
    IntStream.range(0, Refill.FIRST_PAGE + 1).forEach(i -> redis.write("p" + i, PENDING));
    daemon.finish();
    clock.advance(Duration.ofSeconds(1));
    recoverFrom(Copy.EMPTY);

    recoverFrom(redis.copy());
    daemon.finish();

    assertInStep();
  }

  @Test
  void aPageThatRedisRefusesDoesNotStopTheDrain() {
    IntStream.range(0, Refill.FIRST_PAGE + 1).forEach(i -> redis.write("p" + i, PENDING));
    daemon.finish();
    recoverFrom(Copy.EMPTY);
    redis.write("meanwhile", PENDING);
    daemon.at(
        "before restore",
        () -> {
          throw new Unavailable("OOM");
        });

    assertThatThrownBy(daemon::step).hasMessage("OOM");

    assertThat(redis.instance().backlog()).isZero();
  }

  @ParameterizedTest(name = "Redis was emptied and refilled just before: {0}")
  @ValueSource(booleans = {false, true})
  void aJournalThatIsPutBackGetsWhatRedisHoldsAndNothingElseAgain(boolean wasRedisEmptied) {
    journalled("same", SUCCEEDED);
    journalled("older", PENDING);
    journal.database().write(sql -> sql.execute("CREATE TABLE backup AS SELECT * FROM payments"));
    long batches = journal.checks().marks(false).get(0).batches();
    List.of("older", "x", "y", "z").forEach(attempt -> journalled(attempt, SUCCEEDED));
    if (wasRedisEmptied) {
      recoverFrom(Copy.EMPTY);
    }
    journal
        .database()
        .write(
            sql -> {
              sql.execute("DELETE FROM payments");
              sql.execute("INSERT INTO payments SELECT * FROM backup");
              sql.execute("DROP TABLE backup");
              sql.execute("UPDATE journal_state SET batches = ?", batches);
            });
    // The resolver and others write before the drain next looks.
    IntStream.range(0, 10).forEach(turn -> journal.database().write(SqlJournalLog::takeTurn));

    Commits commits = new Commits(redis, new SqlJournal(journal.database()));
    assertThatThrownBy(commits::catchUp).hasMessageContaining("what it has lost");
    newDaemon().step();
    assertThatThrownBy(commits::catchUp).hasMessageContaining("what it has lost");
    assertThat(redis.instance().isLagKnown()).isFalse();
    newDaemon().finish();

    assertInStep();
    assertThat(redis.instance().isLagKnown()).isTrue();
    assertThat(journal.history("same").timeline()).hasSize(1);
  }

  @Test
  void aResendTakesManyPagesInOneTurnAndGoesOnInTheNext() {
    // The fake lists two attempts on a page.
    IntStream.rangeClosed(0, 2 * Resend.PAGES).forEach(i -> journalled("a" + i, SUCCEEDED));
    journal.database().write(sql -> sql.execute("DELETE FROM payments"));
    redis.beginResend(0);

    daemon.step();
    assertThat(redis.instance().backlog()).isEqualTo(2 * Resend.PAGES);
    assertThat(redis.instance().resendFrom()).isNotNull();

    daemon.finish();
    assertInStep();
  }

  @ParameterizedTest(name = "Redis is emptied {0}")
  @ValueSource(strings = {"after lead", "before restore", "after restore", "before verify"})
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
    assertThat(redis.instance().isVerified())
        .isEqualTo(moment.matches(".* (verify|append|journalled)"));

    newDaemon().finish();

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
          newDaemon().finish();
        });

    assertThatThrownBy(daemon::step).isInstanceOf(Unavailable.class);

    assertInStep();
  }

  @ParameterizedTest(name = "it is paused {0}")
  @ValueSource(strings = {"after lead", "before checks"})
  void aPausedLeaderDoesNotJournalTheFormerPrimaryAfterItsSuccessorsCheck(String moment) {
    journalled("a", PENDING);
    FakeRedis promoted = new FakeRedis(clock);
    promoted.comeBackAs(redis.copy());
    redis.write("never replicated", IN_FLIGHT);
    daemon.at(
        moment,
        () -> {
          daemon.leads = false;
          new SyncDaemon(promoted, journal, clock, false).finish();
        });

    Throwable refusal = catchThrowable(daemon::step);

    assertThat(journal.records()).hasSameElementsAs(promoted.payments());
    assertThat(refusal).isInstanceOf(Unavailable.class);
  }

  @Test
  void entriesGoOnRisingOnAServerWhoseClockIsBehind() {
    journalled("a", PENDING);
    redis.clockLag = Duration.ofMinutes(1);

    recoverFrom(Copy.EMPTY);

    assertThat(redis.write("b", PENDING).entryMs()).isGreaterThan(journal.checks().newestEntryMs());
  }

  @ParameterizedTest(name = "Sentinel {0}, {1} replicas syncing: open after {2} ms")
  @CsvSource({"false, 1, 1000", "true, , 1000", "true, 0, 2000", "true, 1, 60000"})
  void onlyAPrimaryThatRestartedUnderSentinelWaitsForItsReplicas(
      boolean underSentinel, Integer syncing, long waitMs) {
    SyncDaemon leader = new SyncDaemon(redis, journal, clock, underSentinel);
    redis.syncingReplicas = syncing;
    redis.noticedAfterMs = 0;

    // Twice, since each restart begins the wait anew.
    for (int restart = 0; restart < 2; restart++) {
      redis.comeBackAs(redis.copy());
      leader.step();
      assertOpensAfter(leader, waitMs);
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

  @Test
  void aLargeBatchLeavesTheStreamInPartsAndACrashBetweenThemLosesNothing() {
    IntStream.range(0, Drain.DROPPED_AT_ONCE + 1).forEach(n -> redis.write("a" + n, SUCCEEDED));
    daemon.at(
        "after journalled",
        () -> {
          throw new Crash();
        });

    assertThatThrownBy(daemon::step).isInstanceOf(Crash.class);
    assertThat(journal.records()).hasSize(Drain.DROPPED_AT_ONCE + 1);
    assertThat(redis.instance().backlog()).isEqualTo(1);

    newDaemon().step();
    assertInStep();
    assertThat(journal.history("a" + Drain.DROPPED_AT_ONCE).timeline()).hasSize(1);
    clock.advance(Duration.ofMinutes(61));
    assertThat(redis.payments()).isEmpty();
  }

  @ParameterizedTest(name = "after a check against {0}, the split gauge is {1}")
  @CsvSource({"this journal, 0", "another journal, 1"})
  void aRedisThatWasCheckedAgainstAnotherJournalIsReported(String against, double split) {
    daemon.step();
    String own = redis.instance().epoch();
    recoverFrom(redis.copy());
    redis.comeBackAs(redis.copy());
    Instance closed = redis.instance();
    redis.verify(
        closed.check(),
        closed.check().turn(),
        against.equals("this journal") ? own : "other.1",
        0,
        0,
        0);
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

  private void assertOpensAfter(SyncDaemon leader, long waitMs) {
    clock.advance(Duration.ofMillis(waitMs - 1));
    leader.step();
    assertThat(redis.instance().isVerified()).isFalse();
    clock.advance(Duration.ofMillis(1));
    leader.step();
    assertThat(redis.instance().isVerified()).isTrue();
  }

  private void assertInStep() {
    assertThat(redis.instance().isVerified()).isTrue();
    assertThat(redis.instance().backlog()).isZero();
    assertThat(redis.payments()).isNotEmpty().hasSameElementsAs(journal.records());
  }
}
