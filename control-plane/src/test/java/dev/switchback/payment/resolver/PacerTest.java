package dev.switchback.payment.resolver;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class PacerTest {
  private static final long SECOND = 1_000_000_000;

  @Test
  void callsAreEvenlySpacedAndIdleTimeEarnsNoBurst() {
    Pacer pacer = new Pacer();
    long afterIdling = System.nanoTime() + 60 * SECOND;

    assertThat(IntStream.range(0, 3).mapToObj(call -> pacer.reserve(afterIdling, 4)))
        .containsExactly(0L, SECOND / 4, SECOND / 2);
  }
}
