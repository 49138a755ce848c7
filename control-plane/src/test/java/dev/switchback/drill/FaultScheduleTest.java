package dev.switchback.drill;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FaultScheduleTest {
  private static final Duration LENGTH = Duration.ofMinutes(3);

  @Test
  void aSeedAlwaysGivesItsOwnSchedule() {
    assertThat(FaultSchedule.of(7, LENGTH))
        .isEqualTo(FaultSchedule.of(7, LENGTH))
        .isNotEqualTo(FaultSchedule.of(8, LENGTH));
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3, -4, Long.MAX_VALUE})
  void threeMinutesHoldEveryKindOfFaultAndItsEnd(long seed) {
    List<Blow> blows = FaultSchedule.of(seed, LENGTH);

    assertThat(blows).extracting(Blow::kind).contains(Blow.Kind.values());
    assertThat(blows).allMatch(blow -> blow.endMs() <= LENGTH.toMillis());
  }
}
