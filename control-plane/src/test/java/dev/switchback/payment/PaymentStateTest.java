package dev.switchback.payment;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class PaymentStateTest {

  @Test
  void theStatesAreThoseOfTheStateMachine() throws IOException {
    String rules = Files.readString(Path.of("../gateway-lua/lib/switchback/guard/transitions.lua"));
    String table = rules.replaceFirst("(?s).*local KIND = \\{(.*?)}.*", "$1");

    assertThat(table.strip().split(",\\s*", 0))
        .containsExactly(
            Stream.of(PaymentState.values())
                .map(
                    state ->
                        "%s = \"%s\""
                            .formatted(state, state.kind().name().toLowerCase(Locale.ROOT)))
                .toArray(String[]::new));
  }

  @Test
  void theApiDescribesEveryState() throws IOException {
    assertThat(Files.readString(Path.of("../docs/openapi.yml")))
        .contains("enum: " + List.of(PaymentState.values()));
  }
}
