package dev.switchback.payment;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.reflect.Proxy;
import java.time.Clock;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Whoever is told that their news was taken will not send it again. */
class ObservationsTest {
  private static final Observation FAILURE =
      Observation.of(Source.CALLBACK, PaymentState.FAILED, Target.attempt("a"));

  private final FakeRedis redis = new FakeRedis(Clock.systemUTC());
  private int looksUntilCommitted = 3;

  private final Journal slowJournal =
      (Journal)
          Proxy.newProxyInstance(
              Journal.class.getClassLoader(),
              new Class<?>[] {Journal.class},
              (self, method, arguments) -> {
                assertThat(method.getName()).isEqualTo("holds");
                return --looksUntilCommitted <= 0;
              });

  private final Observations observations =
      new Observations(redis, slowJournal, new Commits(redis, slowJournal));

  @BeforeEach
  void haveAnOpenPayment() {
    redis.passCheck();
    redis.write("a", PaymentState.PENDING);
  }

  @Test
  void newsIsTakenOnlyOnceTheJournalHasIt() {
    assertThat(observations.submit(FAILURE).result()).isEqualTo(Outcome.Result.APPLIED);

    assertThat(looksUntilCommitted).as("looks until the journal has it").isZero();
  }

  @Test
  void aRepeatWaitsUntilTheJournalHasTheFirstCopy() {
    observations.apply(FAILURE);

    assertThat(observations.submit(FAILURE).result()).isEqualTo(Outcome.Result.UNCHANGED);

    assertThat(looksUntilCommitted).as("looks until the journal has it").isZero();
  }
}
