package dev.switchback.incident;

import static org.assertj.core.api.Assertions.assertThat;

import dev.switchback.incident.Incident.Cause;
import dev.switchback.incident.Incident.Ending;
import dev.switchback.routing.ChannelState;
import dev.switchback.routing.RouteStatus;
import dev.switchback.routing.Status;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Times are in seconds. */
class RouteFaultsTest {
  private static final List<Outage> ONGOING = List.of(begun(Cause.ROUTE_FAILING, 100));

  private final RouteFaults faults = new RouteFaults();

  private static Outage begun(Cause cause, long second) {
    return RouteFaults.begun("bank", "cards", cause, second * 1000);
  }

  private static Outage failing(long from, long to) {
    return begun(Cause.ROUTE_FAILING, from).endedAt(to * 1000, Ending.BACK);
  }

  private static RouteStatus route(String mode, boolean failing, String... suspended) {
    return new RouteStatus(
        "cards",
        mode,
        List.of("bank", "out"),
        List.of("bank"),
        List.of(),
        Map.of(),
        failing,
        List.of(suspended),
        List.of(),
        null);
  }

  private static Status status(long second, boolean isLive, RouteStatus... routes) {
    Status.Node gateway = new Status.Node("gw", isLive, false, 0, 0, null, null);
    return new Status(
        List.of(),
        List.of(routes),
        null,
        null,
        null,
        List.of(gateway),
        List.of(),
        null,
        null,
        second * 1000);
  }

  private static List<String> joined(Events events, Outage... onRoutes) {
    return Outages.joined(events.outages(), List.of(onRoutes)).stream()
        .map(
            one ->
                "%s after %d: %d, out %d, to %d"
                    .formatted(
                        one.cause().word(),
                        one.earliestMs() / 1000,
                        one.fromMs() / 1000,
                        one.outMs() / 1000,
                        one.toMs() / 1000))
        .toList();
  }

  @Test
  void aFaultLastsWhileTheStatusShowsIt() {
    assertThat(faults.changes(List.of(), status(100, true, route("enforce", true))))
        .isEqualTo(ONGOING);
    assertThat(faults.changes(ONGOING, status(101, true, route("enforce", true)))).isEmpty();
    assertThat(faults.changes(ONGOING, status(102, true, route("enforce", false, "bank"))))
        .isEmpty();
    assertThat(faults.changes(ONGOING, status(103, true, route("enforce", false))))
        .containsExactly(failing(100, 103));
  }

  @Test
  void aSuspensionIsOneButNotOnARouteThatIsOnlyObserved() {
    assertThat(faults.changes(List.of(), status(100, true, route("observe", true, "bank"))))
        .isEmpty();
    assertThat(faults.changes(List.of(), status(100, true, route("enforce", false, "bank"))))
        .containsExactly(begun(Cause.SUSPENDED, 100));
  }

  @Test
  void silentGatewaysEndNothingAndAnEndThatNobodySawIsUnrecorded() {
    faults.changes(ONGOING, status(101, true, route("enforce", true)));

    assertThat(faults.changes(ONGOING, status(499, false))).isEmpty();
    assertThat(faults.changes(ONGOING, status(500, true)))
        .extracting(Outage::ending)
        .containsExactly(Ending.UNRECORDED);
  }

  @Test
  void anEjectionThatFollowsOrOverlapsIsTheSameOutageAndGivesItsCause() {
    Events ejected =
        new Events().at(200, ChannelState.DEGRADED, "eject").at(300, ChannelState.ACTIVE);

    assertThat(joined(ejected, failing(100, 150), failing(210, 220), failing(290, 400)))
        .containsExactly("live_traffic after 0: 100, out 200, to 400");
  }

  @Test
  void anOperatorWhoAnswersAFaultIsNotItsCause() {
    Events degraded =
        new Events().at(200, ChannelState.FORCED_OFF, "degrade").at(300, ChannelState.ACTIVE);

    assertThat(joined(degraded, failing(100, 201), failing(310, 320)))
        .containsExactly("route_failing after 0: 100, out 100, to 320");
  }

  @Test
  void aLaterOutageCannotBeginBeforeTheLastOneEnded() {
    Events ejected =
        new Events().at(300, ChannelState.DEGRADED, "eject").at(400, ChannelState.ACTIVE);

    assertThat(joined(ejected, failing(100, 200), failing(500, 600)))
        .containsExactly(
            "route_failing after 0: 100, out 100, to 200",
            "live_traffic after 200: 300, out 300, to 400",
            "route_failing after 400: 500, out 500, to 600");
  }
}
