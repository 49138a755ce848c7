package dev.switchback.system.approval;

import static dev.switchback.system.harness.Eventually.eventually;
import static java.util.Collections.frequency;
import static org.assertj.core.api.Assertions.assertThat;

import dev.switchback.system.harness.Backend;
import dev.switchback.system.harness.Received;
import dev.switchback.system.harness.Reply;
import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class DecliningChannelTest {
  private static final String GAUGE = "switchback_route_channel_declining";

  @Test
  void aMinuteOfDeclinesPagesOnAnyRouteAndMovesNothing() {
    try (Backend group = Backend.start();
        Cards cards =
            new Cards(
                    """
                    paging: {robots: {ops: {type: wecom, url: "%s/send?key=k"}}}
                    routes:
                      - {name: guarded, match: {path: /payments}, action: pay}
                      - {name: plain, match: {path: /plain}}
                    """
                        .formatted(group.url()))
                .start()) {
      group.answer(request -> Reply.json(200, "{\"errcode\":0}"));
      cards.decline("a");
      Instant start = Instant.now();

      eventually(
          Duration.ofMinutes(2),
          () -> {
            payOnBoth(cards);
            assertThat(cards.stack.metric(GAUGE + "{channel=\"a\"}")).isEqualTo(2);
          });
      assertThat(Duration.between(start, Instant.now())).isGreaterThan(Duration.ofSeconds(59));
      assertThat(cards.stack.metric(GAUGE + "{channel=\"b\"}")).isZero();
      assertThat(frequency(cards.payNew(20, "visa"), "a")).isEqualTo(10);
      eventually(
          () ->
              assertThat(group.received())
                  .map(Received::text)
                  .anyMatch(text -> text.contains("ChannelDeclining")));

      cards.decline();
      eventually(
          () -> {
            payOnBoth(cards);
            assertThat(cards.stack.metric(GAUGE)).isZero();
          });
    }
  }

  private static void payOnBoth(Cards cards) {
    cards.payNew(1, "visa");
    cards.post("/plain", cards.newOrder(), "visa");
  }
}
