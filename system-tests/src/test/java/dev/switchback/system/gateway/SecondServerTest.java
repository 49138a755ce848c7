package dev.switchback.system.gateway;

import static dev.switchback.system.gateway.Wire.send;
import static org.assertj.core.api.Assertions.assertThat;

import dev.switchback.system.harness.Answer;
import dev.switchback.system.harness.Backend;
import dev.switchback.system.harness.Reply;
import dev.switchback.system.harness.Stack;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A server that breaks off may have charged, so a second one that is alive must not be tried. */
class SecondServerTest {
  @AutoClose private static final Backend SECOND = Backend.start();

  @AutoClose
  private static final Stack STACK =
      Stack.create(
              """
              gateway: {backend: ['$BACKEND', '%s'], live_health: false}
              channels: {only: {}}
              """
                  .formatted(SECOND.url()))
          .start();

  /** nginx itself holds back a POST, but would repeat a PUT. */
  @ParameterizedTest
  @CsvSource({"POST, Idempotency-Key: guarded", "POST, X-Note: routed", "PUT, X-Note: routed"})
  void aRequestThatOneServerHasReceivedIsNotSentToAnother(String method, String header) {
    for (Backend server : new Backend[] {STACK.backend(), SECOND}) {
      server.clear();
      server.answer(request -> Reply.drop());
    }

    Answer answer = send(STACK, method, "/pay", header);

    assertThat(STACK.backend().received().size() + SECOND.received().size())
        .as("deliveries")
        .isOne();
    assertThat(answer.status()).isEqualTo(502);
    assertThat(answer.header("X-Payment-Status")).isEqualTo("UNKNOWN");
  }
}
