package dev.switchback.daemon;

import static org.assertj.core.api.Assertions.assertThat;

import dev.switchback.config.ConfigSource;
import java.nio.file.Path;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ChecksTest {
  private static final String EPAY =
      """
      gateway: {backend: "http://127.0.0.1:9000"}
      channels:
        aggregator:
          provider: {type: epay, hosts: ["http://127.0.0.1:9001"], pid: "1001", key: 0123456789abcdef0123456789abcdef}
      """;

  @TempDir private Path dir;

  private String check(String more) {
    Config config = Config.of(new ConfigSource(dir.resolve("switchback.yml"), EPAY + more));
    return Checks.run(config, false).stream()
        .map(finding -> finding.subject() + " " + finding.text())
        .collect(Collectors.joining("\n"));
  }

  @Test
  void aProviderThatCannotCloseIsNotSaidTo() {
    assertThat(check("payments: {order_field: order}"))
        .contains("on aggregator they cannot be closed")
        .doesNotContain("closed on every channel");
  }

  @Test
  void aLostReferenceIsWarnedOfUnlessTheServiceCanBeAskedWithoutIt() {
    String payments = "payments: {order_field: order, reference_field: id%s}";
    String url = ", status_url: 'http://127.0.0.1:9000/{%s}'";

    assertThat(check(payments.formatted("")))
        .contains("answer is lost")
        .doesNotContain("can be queried");
    assertThat(check(payments.formatted(url.formatted("channel_reference"))))
        .contains("answer is lost");
    assertThat(check(payments.formatted(url.formatted("order")))).doesNotContain("answer is lost");
  }

  @Test
  void routesThatReadTheirOwnAmountsCapRefunds() {
    String routes =
        """
        payments: {order_field: order}
        routes: [{match: {path: /pay}, action: pay%s}, {match: {path: /refund}, action: refund}]
        """;

    assertThat(check(routes.formatted(""))).contains("payments.amount_field is not set");
    assertThat(check(routes.formatted(", amount_field: fee"))).doesNotContain("amount_field");
  }
}
