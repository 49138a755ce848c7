package dev.switchback.payment;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.reflect.Proxy;
import java.time.Clock;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class CommitsTest {
  private final FakeRedis redis = new FakeRedis(Clock.systemUTC());

  /** The journal has lost nothing, and {@code meanwhile} happens as it says so. */
  private Commits commits(Runnable meanwhile) {
    Object journal =
        Proxy.newProxyInstance(
            getClass().getClassLoader(),
            new Class<?>[] {Journal.class},
            (self, method, arguments) -> {
              meanwhile.run();
              return false;
            });
    return new Commits(redis, (Journal) journal);
  }

  @Test
  void newsIsMatchedOnlyOnceRedisIsChecked() {
    Commits commits = commits(() -> {});
    assertThatThrownBy(() -> commits.catchUpWithAllClaims(redis.partitions()))
        .hasMessageContaining("being checked");

    redis.passCheck();
    assertThatCode(() -> commits.catchUpWithAllClaims(redis.partitions()))
        .doesNotThrowAnyException();
  }

  @Test
  void aWaiterLooksEverMoreSeldom() {
    AtomicInteger looks = new AtomicInteger();
    Commits commits = commits(() -> {});

    assertThatThrownBy(() -> commits.await(() -> looks.incrementAndGet() < 0))
        .hasMessageContaining("the journal is behind");
    assertThat(looks).hasValueBetween(2, 15);
  }

  @Test
  void aStreamThatWasLostDoesNotCountAsDrained() {
    redis.passCheck();
    redis.write("retry", PaymentState.IN_FLIGHT);
    Commits commits =
        commits(
            () -> {
              redis.comeBackAs(FakeRedis.Copy.EMPTY);
              redis.passCheck();
            });

    assertThatThrownBy(() -> commits.catchUpWithAllClaims(redis.partitions()))
        .hasMessageContaining("being checked");
  }
}
