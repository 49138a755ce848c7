package dev.switchback.approval;

import static dev.switchback.payment.PaymentState.CANCELLED;
import static dev.switchback.payment.PaymentState.FAILED;
import static dev.switchback.payment.PaymentState.IN_FLIGHT;
import static dev.switchback.payment.PaymentState.PENDING;
import static dev.switchback.payment.PaymentState.RELEASED;
import static dev.switchback.payment.PaymentState.SUCCEEDED;
import static dev.switchback.payment.PaymentState.UNKNOWN;
import static org.assertj.core.api.Assertions.assertThat;

import dev.switchback.approval.learner.Results;
import dev.switchback.approval.learner.Sample;
import dev.switchback.payment.PaymentState;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.OptionalLong;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

class SamplerTest implements Attempts {
  private final TreeMap<Long, PaymentState> states = new TreeMap<>();
  private final Sampler sampler = new Sampler("route", List.of("a"), 0, 100);
  private List<Long> millisToSucceed = List.of();
  private boolean canBeAsked;

  @Override
  public long newestChangeMs() {
    return states.lastKey();
  }

  @Override
  public List<Attempt> begun(Lane lane, long fromMs, long toMs, int most) {
    return states.subMap(fromMs, toMs).entrySet().stream()
        .map(row -> new Attempt(row.getKey(), row.getValue(), null, false))
        .toList();
  }

  @Override
  public OptionalLong oldestOpen(Lane lane, long inFlightSinceMs, long pendingSinceMs) {
    return states.keySet().stream()
        .mapToLong(at -> at)
        .filter(
            at ->
                (states.get(at) == IN_FLIGHT && at >= inFlightSinceMs)
                    || (states.get(at) == PENDING && at >= pendingSinceMs))
        .min();
  }

  @Override
  public List<Long> millisToSucceed(Lane lane) {
    return millisToSucceed;
  }

  private void latestThreeSuccessesTook(long millis) {
    millisToSucceed = new ArrayList<>(Collections.nCopies(3, millis));
    millisToSucceed.addAll(Collections.nCopies(497, 3000L));
  }

  private void begin(PaymentState... inTurn) {
    for (PaymentState state : inTurn) {
      states.put((long) states.size(), state);
    }
  }

  private List<Results> readAt(long nowMs) {
    return sampler.next(this, newestChangeMs(), nowMs, channel -> canBeAsked).stream()
        .map(Sample::results)
        .toList();
  }

  @Test
  void eachAttemptIsReadOnceAndThoseThatAreMattersOfHealthAreLeftOut() {
    begin(SUCCEEDED, UNKNOWN, FAILED, RELEASED, CANCELLED);

    assertThat(readAt(100)).containsExactly(Results.APPROVED, Results.DECLINED, Results.ABANDONED);
    assertThat(readAt(200)).isEmpty();
  }

  @Test
  void aQuickDeclineWaitsForTheSlowSuccessBeforeIt() {
    millisToSucceed = Collections.nCopies(20, 30_000L);
    begin(PENDING, FAILED);
    assertThat(readAt(40_000)).isEmpty();

    states.put(0L, SUCCEEDED);
    assertThat(readAt(45_000)).containsExactly(Results.APPROVED, Results.DECLINED);
  }

  @Test
  void aPaymentIsUnpaidOnceItHasBeenOpenTwiceAsLongAsSuccessesTake() {
    millisToSucceed = Collections.nCopies(20, 30_000L);
    begin(PENDING);
    assertThat(readAt(59_000)).isEmpty();

    millisToSucceed = List.of();
    assertThat(readAt(61_000)).containsExactly(Results.ABANDONED);
  }

  @Test
  void callbacksThatHaveBegunToLagAreWaitedForAfterThreeOfThem() {
    latestThreeSuccessesTook(70_000);
    begin(PENDING);

    assertThat(readAt(100_000)).isEmpty();
  }

  @Test
  void aFewStuckPaymentsThatAreResolvedAtLastExcuseNoOthers() {
    latestThreeSuccessesTook(900_000);
    begin(PENDING);

    assertThat(readAt(299_000)).isEmpty();
    assertThat(readAt(302_000)).containsExactly(Results.ABANDONED);
  }

  @Test
  void aChannelWithNoSuccessYetIsWaitedForOnlyIfItCanBeAsked() {
    begin(PENDING);
    canBeAsked = true;
    assertThat(readAt(100_000)).isEmpty();
    assertThat(readAt(130_000)).containsExactly(Results.ABANDONED);

    states.put(130_000L, PENDING);
    canBeAsked = false;
    assertThat(readAt(130_100)).containsExactly(Results.UNTOLD);
  }

  @Test
  void aChannelWhoseSuccessesComeWithTheNextDaysStatementIsNotBlamedForThat() {
    millisToSucceed = Collections.nCopies(20, 86_400_000L);
    begin(PENDING);

    assertThat(readAt(5000)).containsExactly(Results.UNTOLD);
  }

  @Test
  void anAnswerThatNeverComesHoldsTheOthersUpForTenSeconds() {
    begin(IN_FLIGHT, SUCCEEDED);

    assertThat(readAt(9000)).isEmpty();
    assertThat(readAt(11_000)).containsExactly(Results.APPROVED);
  }
}
