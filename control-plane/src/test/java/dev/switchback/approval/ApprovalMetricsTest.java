package dev.switchback.approval;

import static org.assertj.core.api.Assertions.assertThat;

import dev.switchback.routing.Approval;
import dev.switchback.routing.RouteStatus;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

class ApprovalMetricsTest {
  private static final List<String> BOTH = List.of("acq", "bank");

  private static RouteStatus route(
      String name, List<String> serving, List<String> declining, @Nullable Approval approval) {
    return new RouteStatus(
        name, "enforce", BOTH, serving, List.of(), Map.of(), false, List.of(), declining, approval);
  }

  private static List<String> series(String metric, RouteStatus... routes) {
    return new ApprovalMetrics(() -> Optional.of(List.of(routes)))
        .collect().stream()
            .filter(family -> family.name.equals(metric))
            .flatMap(family -> family.samples.stream())
            .map(sample -> String.join(" ", sample.labelValues) + " " + sample.value)
            .toList();
  }

  @Test
  void aChannelDeclinesOnlyWhileInRotationAndRoutesOfOneNameShareASeries() {
    assertThat(
            series(
                "switchback_route_channel_declining",
                route("cards", BOTH, List.of("bank"), null),
                route("cards", BOTH, List.of(), null),
                route("wallet", List.of("acq"), List.of("bank"), null)))
        .containsExactly("cards acq 0.0", "cards bank 1.0", "wallet acq 0.0", "wallet bank 0.0");
  }

  @Test
  void onlyAKnownRateOfAWholeRouteIsExported() {
    Map<String, Approval.Rate> rates =
        Map.of(
            "acq",
            new Approval.Rate(0.9, 2000, List.of()),
            "bank",
            new Approval.Rate(null, 70, List.of()));
    var visa =
        new Approval.Segment(
            "visa", 1, Map.of("bank", new Approval.Rate(0.5, 9, List.of())), Map.of());
    Approval approval = new Approval(List.of("scheme"), rates, Map.of(), List.of(visa));

    assertThat(
            series(
                "switchback_approval_rate",
                route("cards", BOTH, List.of(), approval),
                route("wallet", BOTH, List.of(), null)))
        .containsExactly("cards acq 0.9");
  }
}
