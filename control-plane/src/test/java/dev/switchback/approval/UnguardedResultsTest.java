package dev.switchback.approval;

import static org.assertj.core.api.Assertions.assertThat;

import dev.switchback.approval.UnguardedResults.Source;
import dev.switchback.approval.learner.Results;
import dev.switchback.routing.GatewayMetric;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class UnguardedResultsTest {
  private static final String NAME = "switchback_unguarded_results_total";
  private static final Source FIRST = new Source("cards", "bank", false);

  private final UnguardedResults results = new UnguardedResults();

  private static GatewayMetric report(String gateway, String result, int count) {
    Map<String, String> labels = Map.of("route", "cards", "channel", "bank", "result", result);
    return new GatewayMetric(
        gateway, NAME, "counter", "", List.of(new GatewayMetric.Sample(NAME, labels, count)));
  }

  @Test
  void whatTheGatewaysHaveAddedSinceTheirFirstReportsIsSummed() {
    assertThat(results.growth(List.of(report("one", "declined", 900), report("two", "open", 5))))
        .isEmpty();

    assertThat(
            results.growth(
                List.of(
                    report("one", "declined", 903),
                    report("one", "retry_approved", 4),
                    report("two", "open", 7))))
        .isEqualTo(
            Map.of(
                FIRST,
                new Results(0, 3, 0, 2),
                new Source("cards", "bank", true),
                new Results(4, 0, 0, 0)));
  }

  @Test
  void aRestartedGatewayCountsOnFromWhereItIs() {
    results.growth(List.of(report("one", "approved", 900)));

    assertThat(results.growth(List.of(report("one", "approved", 2)))).isEmpty();
    assertThat(results.growth(List.of(report("one", "approved", 5))))
        .isEqualTo(Map.of(FIRST, new Results(3, 0, 0, 0)));
  }
}
