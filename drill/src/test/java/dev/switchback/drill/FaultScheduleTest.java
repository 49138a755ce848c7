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
    List<ScheduledFault> faults = FaultSchedule.of(seed, LENGTH);

    assertThat(faults).extracting(ScheduledFault::kind).contains(ScheduledFault.Kind.values());
    assertThat(faults).allMatch(fault -> fault.endMs() <= LENGTH.toMillis());
  }
}
