package dev.switchback.payment;

import static dev.switchback.payment.PaymentSettings.payments;
import static org.assertj.core.api.Assertions.assertThat;

import dev.switchback.config.Finding;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RefundChecksTest {
  @ParameterizedTest(name = "with {0} and {1}, and a provider that knows refunds {2}: {3}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          amount_field: a | id_field: n | true | refunds
          amount_field: a | id_field: n | false | refunds.status_url
          amount_field: a | '' | true | refunds.id_field refunds.status_url
          amount_field: a | status_url: "http://a/{key}" | false | refunds
          '' | id_field: n, amount_field: a | true | payments.amount_field refunds
          amount_field: a, identity_header: X | status_url: "http://a/{key}" | false | refunds refunds.status_url
          """)
  void whatLeavesARefundOpenOrUncappedIsWarnedOf(
      String payments, String refunds, boolean knowsRefunds, String subjects) {
    assertThat(
            PaymentChecks.refunding(
                payments(payments, refunds),
                Set.of("wechat"),
                Map.of("wechat", knowsRefunds),
                false))
        .map(Finding::subject)
        .containsExactly(subjects.split(" ", -1));
  }
}
