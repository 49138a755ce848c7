package dev.switchback.system.upgrade;

import static dev.switchback.system.harness.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.switchback.harness.Program;
import dev.switchback.system.harness.Eventually;
import dev.switchback.system.harness.Http;
import dev.switchback.system.harness.PostgresDatabase;
import dev.switchback.system.harness.Stack;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OlderReferencesTest extends WithRelease {
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aPaymentThatTheReleaseJournalledIsFoundByItsTransactionNumber(boolean onPostgres) {
    try (Stack stack = Stack.create(onPostgres ? PostgresDatabase.fresh().yaml() : "")) {
      try (Program release = Program.start(stack.dir(), Release.switchback("daemon"))) {
        Eventually.whileAlive(
            release, () -> assertThat(Http.get(stack.admin("/readyz")).status()).isEqualTo(200));
        new Merchant(stack)
            .post(
                "/v1/payments/report",
                "{'order':'A1','channel':'bank','status':'SUCCEEDED','reference':'4200001'}");
        assertThat(stack.payment("4200001")).isEmpty();
      }

      stack.startDaemon();

      eventually(() -> assertThat(stack.payment("4200001").path("order").asText()).isEqualTo("A1"));
    }
  }
}
