package dev.switchback.drill;

import static org.assertj.core.api.Assertions.assertThat;

import dev.switchback.cli.DrillCommand.Plan;
import dev.switchback.drill.ScheduledFault.Kind;
import java.nio.file.Path;
import java.time.Duration;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FaultScheduleTest {
  private static final Duration LENGTH = Duration.ofMinutes(4);

  @Test
  void aSeedAlwaysGivesItsOwnSchedule() {
    assertThat(underSentinel(7)).isEqualTo(underSentinel(7)).isNotEqualTo(underSentinel(8));
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3, -4, Long.MAX_VALUE})
  void fourMinutesHoldEveryKindOfFaultAndItsEnd(long seed) {
    List<ScheduledFault> faults = underSentinel(seed);

    assertThat(faults)
        .extracting(ScheduledFault::kind)
        .hasSameElementsAs(allBut(Kind.KILL_SHARD_PRIMARY, Kind.MOVE_ROUTING_SLOT));
    assertThat(faults).allMatch(fault -> fault.endMs() <= LENGTH.toMillis());
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3, -4, Long.MAX_VALUE})
  void fiveMinutesOnAClusterHoldEveryKindButThoseOfSentinel(long seed) {
    assertThat(onCluster(seed, Duration.ofMinutes(5)))
        .extracting(ScheduledFault::kind)
        .hasSameElementsAs(allBut(Kind.RESTART_REDIS, Kind.REPLACE_LIVE_REDIS));
  }

  @Test
  void everyShortDrillOfAClusterKillsEmptiesAndReshards() {
    for (long seed = 0; seed < 200; seed++) {
      assertThat(onCluster(seed, Duration.ofSeconds(45)))
          .as("seed %d", seed)
          .extracting(ScheduledFault::kind)
          .contains(Kind.KILL_SHARD_PRIMARY, Kind.EMPTY_SHARD, Kind.RESHARD);
    }
  }

  @Test
  void anUpgradeIsTheSystemsFirstFaultAndComesOnce() {
    Plan plan = new Plan(1, LENGTH, 100, false, false, false, Path.of("release.jar"));

    assertThat(FaultSchedule.of(plan))
        .extracting(ScheduledFault::kind)
        .filteredOn(kind -> kind.track == ScheduledFault.Track.SYSTEM)
        .startsWith(Kind.ROLLING_UPGRADE)
        .containsOnlyOnce(Kind.ROLLING_UPGRADE);
  }

  @Test
  void noFaultIsSpentOnCallbacksThatOnlyTheCashierGets() {
    assertThat(FaultSchedule.of(new Plan(1, LENGTH, 100, false, false, true, null)))
        .isNotEmpty()
        .noneMatch(fault -> fault.kind().track == ScheduledFault.Track.CALLBACKS);
  }

  private static Set<Kind> allBut(Kind first, Kind last) {
    Set<Kind> kinds = EnumSet.complementOf(EnumSet.range(first, last));
    kinds.remove(Kind.ROLLING_UPGRADE);
    return kinds;
  }

  private static List<ScheduledFault> underSentinel(long seed) {
    return FaultSchedule.of(new Plan(seed, LENGTH, 100, false, false, false, null));
  }

  private static List<ScheduledFault> onCluster(long seed, Duration length) {
    return FaultSchedule.of(new Plan(seed, length, 100, false, true, false, null));
  }
}
