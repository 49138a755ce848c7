package dev.switchback.incident;

import static dev.switchback.routing.ChannelState.ACTIVE;
import static dev.switchback.routing.ChannelState.DEGRADED;
import static dev.switchback.routing.ChannelState.FORCED_OFF;
import static dev.switchback.routing.ChannelState.MAINTENANCE;
import static dev.switchback.routing.ChannelState.RAMPING;
import static dev.switchback.routing.ChannelState.RECOVERING;
import static dev.switchback.routing.ChannelState.UNKNOWN;
import static org.assertj.core.api.Assertions.assertThat;

import dev.switchback.json.Json;
import dev.switchback.routing.RoutingEvent;
import java.util.List;
import org.junit.jupiter.api.Test;

class OutagesTest {
  private final Events events = new Events();

  @Test
  void aStartAMissingVerdictAndAWeightAreNone() {
    events.at(1, ACTIVE).at(2, UNKNOWN).at(3, ACTIVE).at(4, ACTIVE, "weight");

    assertThat(events.told()).isEmpty();
  }

  @Test
  void oneLastsThroughRelapsesUntilTheRampIsOverAndKeepsItsFirstCause() {
    events.at(10, DEGRADED, "eject").at(20, RECOVERING).at(30, RAMPING).at(200, DEGRADED);
    events.at(210, FORCED_OFF, "degrade").at(220, RAMPING, "restore");
    assertThat(events.told()).containsExactly("live_traffic 10- ongoing");

    assertThat(events.at(280, ACTIVE).told()).containsExactly("live_traffic 10-280 back");
    assertThat(events.outages().get(0).reason()).isEqualTo("reason at 10");
    assertThat(events.outages().get(0).by()).isEqualTo("ann");
  }

  @Test
  void aChannelThatFailsAgainWithinAMinuteWasNotBack() {
    events.at(10, DEGRADED).at(20, ACTIVE).at(79, DEGRADED, "eject").at(90, UNKNOWN);
    events.at(150, DEGRADED);

    assertThat(events.told()).containsExactly("probes 10-90 back", "probes 150- ongoing");
    assertThat(events.outages().get(1).earliestMs()).isEqualTo(90_000);
  }

  @Test
  void whatWasPlannedIsNamedSoAndIsNoRelapse() {
    events.at(10, DEGRADED).at(11, ACTIVE).at(12, FORCED_OFF, "degrade").at(13, ACTIVE, "restore");
    events.at(14, MAINTENANCE).at(15, ACTIVE).at(16, DEGRADED);

    assertThat(events.told())
        .containsExactly(
            "probes 10-11 back",
            "operator 12-13 back",
            "maintenance 14-15 back",
            "probes 16- ongoing");
  }

  @Test
  void anEjectionThatWasGivenBackToRedisIsStillLiveTraffics() {
    String json =
        """
        {"at_ms":5000,"channel":"bank","was":"UNKNOWN","state":"DEGRADED","reason":"","cause":{"kind":"ejected"}}
        """;

    assertThat(events.add(List.of(Json.read(json, RoutingEvent.class))).told())
        .containsExactly("live_traffic 5- ongoing");
  }

  @Test
  void aHistoryThatBeginsInTheMiddleClaimsNoCause() {
    assertThat(events.at(10, RECOVERING).at(20, ACTIVE).told())
        .containsExactly("unrecorded 10-20 back");
  }

  @Test
  void oneGoesOnWhenAnEmptiedRedisGetsItsStateBack() {
    events.at(10, FORCED_OFF, "degrade").redisIsEmptied().at(100, FORCED_OFF);
    events.redisIsEmptied().at(200, ACTIVE);
    assertThat(events.told()).containsExactly("operator 10-200 unrecorded");

    assertThat(events.at(202, FORCED_OFF).told()).containsExactly("operator 10- ongoing");
  }
}
