package dev.switchback.incident;

import static dev.switchback.routing.ChannelState.ACTIVE;
import static dev.switchback.routing.ChannelState.DEGRADED;
import static dev.switchback.routing.ChannelState.RAMPING;
import static org.assertj.core.api.Assertions.assertThat;

import dev.switchback.routing.ChannelState;
import dev.switchback.routing.ChannelStatus;
import dev.switchback.routing.RoutingEvent;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class GapsTest {
  private final Gaps gaps = new Gaps();
  private final Events events = new Events().at(10, DEGRADED);

  private List<RoutingEvent> look(long second, ChannelStatus... now) {
    return gaps.find(Map.of("bank", events.last()), List.of(now), second * 1000);
  }

  private static ChannelStatus bank(ChannelState state, Long sinceMs) {
    return new ChannelStatus(
        "bank", state, 0, 0, "", null, sinceMs, false, false, false, 1, 1, 1, null, null, null,
        null);
  }

  @Test
  void aChannelThatIsStillNotBackLacksNothing() {
    look(100, bank(RAMPING, null));

    assertThat(look(200, bank(RAMPING, null))).isEmpty();
  }

  @Test
  void aLostEndIsWhenTheChannelWasFirstFoundBack() {
    assertThat(look(100, bank(ACTIVE, 50_000L))).isEmpty();
    assertThat(look(101, bank(ACTIVE, 50_000L))).isEmpty();

    assertThat(events.add(look(102, bank(ACTIVE, 50_000L))).told())
        .containsExactly("probes 10-100 unrecorded");
  }

  @Test
  void anEventThatIsMerelyLateSettlesTheDoubt() {
    look(100, bank(ACTIVE, null));
    events.at(100, ACTIVE).at(102, DEGRADED);

    assertThat(look(102, bank(ACTIVE, null))).isEmpty();
  }

  @Test
  void aLostStartIsWhenThePresentStateBegan() {
    events.at(20, ACTIVE);
    look(500, bank(DEGRADED, 400_000L));

    assertThat(events.add(look(502, bank(DEGRADED, 400_000L))).told())
        .containsExactly("probes 10-20 back", "unrecorded 400- ongoing");
  }

  @Test
  void aChannelThatLeavesTheConfigurationEndsItsOutageOnce() {
    look(100);

    assertThat(events.add(look(102)).told()).containsExactly("probes 10-100 removed");
    look(103);
    assertThat(look(110)).isEmpty();
  }

  @Test
  void whatIsAddedFollowsTheLastEventThoughTheClockWentBack() {
    look(1);

    assertThat(look(3)).singleElement().extracting(RoutingEvent::atMs).isEqualTo(10_001L);
  }
}
