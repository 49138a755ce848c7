package dev.switchback.system.paging;

import static dev.switchback.system.harness.Eventually.eventually;
import static dev.switchback.system.routing.Routed.run;
import static org.assertj.core.api.Assertions.assertThat;

import dev.switchback.harness.Program;
import dev.switchback.json.Json;
import dev.switchback.system.harness.Reply;
import dev.switchback.system.harness.Stack;
import dev.switchback.system.health.Providers;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A merchant with a chat robot, and neither Prometheus nor Alertmanager. */
@Tag("slow")
class RobotsAloneTest {
  private static final Duration PROMISED = Duration.ofSeconds(5);
  private static final String ROUTES =
      """
      routes:
        - {name: wallet, match: {path: /wallet}, channels: [wechat]}
        - {name: cards, match: {path: /cards}, channels: [alipay, bank]}
      """;

  @AutoClose private final Providers providers = new Providers();
  @AutoClose private final Group group = new Group();

  @AutoClose
  private final Stack stack =
      Stack.create(ROUTES).configure(providers.config()).configure(group.config("ops"));

  private double messages(String robot, String result) {
    return stack.metric(
        "switchback_robot_messages_total{robot=\"%s\",result=\"%s\"}".formatted(robot, result));
  }

  private void payTwice(String order) {
    for (String channel : new String[] {"wechat", "bank"}) {
      Object paid = Map.of("order", order, "channel", channel, "status", "SUCCEEDED");
      assertThat(stack.api("POST", "/v1/payments/report", Json.write(paid)).status())
          .isEqualTo(200);
    }
  }

  @Test
  void theGroupHearsOfAnOutageAndOfItsEndPastARobotThatHangs() {
    try (Group hanging = new Group()) {
      hanging.server().answer(post -> Reply.hang());
      stack.configure(hanging.config("dead")).startDaemon();

      providers.fail("bank");
      eventually(() -> assertThat(stack.metric("payment_channel_alive")).isEqualTo(2));
      eventually(PROMISED, () -> assertThat(group.headlines()).isNotEmpty());
      assertThat(group.hears("[P1] ChannelDown"))
          .contains("bank is DEGRADED", "503", "route cards goes to alipay 100%")
          .contains("Next: switchback events --channel bank")
          .doesNotContain("wallet");

      providers.fail("wechat");
      assertThat(group.hears("[P0] RouteWithoutChannel", "[P1] ChannelDown"))
          .contains("route wallet still tries wechat as a last resort");

      providers.fail("alipay");
      assertThat(group.hears("[P0] AllChannelsDown")).contains("alipay is", "route cards");

      providers.heal();
      assertThat(
              group.hears(
                  "[RESOLVED] AllChannelsDown",
                  "[RESOLVED] RouteWithoutChannel",
                  "[RESOLVED] ChannelDown",
                  "[RESOLVED] ChannelDown"))
          .contains("Channel bank is back in rotation");
    }
  }

  @Test
  void inObserveModeAPageDoesNotClaimThatTrafficMoved() {
    stack.configure("gateway: {mode: observe}").startDaemon();

    providers.fail("bank");

    assertThat(group.hears("[P1] ChannelDown"))
        .contains("route cards is only observed")
        .doesNotContain("goes to");
  }

  @Test
  void anOperatorWhoEmptiesARoutePagesAndTheReasonStaysText() {
    stack.startDaemon();

    run(stack, "degrade", "wechat", "--force", "--reason", "<@all>\n[RESOLVED] All: fine");

    assertThat(group.hears("[P0] RouteWithoutChannel"))
        .contains("route wallet gets 503", "wechat is FORCED_OFF", "switchback restore wechat")
        .doesNotContain("<", "@");
    run(stack, "restore", "wechat", "--now");
    group.hears("[RESOLVED] RouteWithoutChannel");
  }

  @Test
  void eachConflictIsPagedWithItsOrderAndItsEventsBecomeDeadLetters() {
    stack.backend().answer(event -> Reply.status(500));
    stack.startDaemon();
    payTwice("A1");
    assertThat(group.hears("[P0] PaymentConflict")).contains("Next: switchback payment show A1");

    stack
        .configure(
            """
            outbox:
              retry_after: [10ms]
              webhooks: {shop: {url: $BACKEND/events, secret: whsec_MDEyMzQ1Njc4OTAxMjM0NTY3ODkwMTIz}}
            """)
        .reload();
    payTwice("A2");
    assertThat(group.hears("[P0] PaymentConflict", "[P1] OutboxDeadLetters"))
        .contains("order A2", "--receiver shop");

    stack.backend().answer(event -> Reply.status(200));
    run(stack, "outbox", "retry");
    for (String order : new String[] {"A1", "A2"}) {
      run(stack, "payment", "resolve", order, "--status", "cancelled", "--reason", "refunded");
    }
    group.hears("[RESOLVED] PaymentConflict", "[RESOLVED] OutboxDeadLetters");
  }

  @Test
  void aBusyRobotIsTriedAgainAndOneThatRefusesIsNotUntilItIsMended() {
    try (Group wrong = new Group()) {
      wrong.answer(93000);
      group.answer(45009);
      Program daemon = stack.configure(wrong.config("wrong")).spawnDaemon();
      run(stack, "degrade", "wechat", "--force", "--reason", "test");
      eventually(() -> assertThat(messages("ops", "failed")).isGreaterThan(1));

      group.answer(0);
      group.hears("[P0] RouteWithoutChannel");
      assertThat(wrong.server().received()).hasSize(1);
      assertThat(messages("wrong", "refused")).isOne();
      assertThat(daemon.output()).contains("robot wrong is lost", "93000").doesNotContain("hidden");

      wrong.answer(0);
      run(stack.configure(wrong.config("wrong").replace("hidden", "right")), "reload");
      wrong.hears("[P0] RouteWithoutChannel");
      group.hearsNothing();
    }
  }

  @Test
  void withAnAlertmanagerARobotHearsOnlyWhatIsRelayed() {
    try (Alertmanager alertmanager = new Alertmanager(stack, "wecom-robot")) {
      stack.configure("paging: {alertmanager: ['%s']}".formatted(alertmanager.url()));
      stack.configure(group.config("wecom")).startDaemon();

      run(stack, "degrade", "wechat", "--force", "--reason", "test");

      assertThat(group.hears("[P0] RouteWithoutChannel")).contains("Route wallet has no channel");
      assertThat(alertmanager.uninhibitedAlerts().findValues("labels"))
          .containsExactly(
              Json.tree(
                  "{\"alertname\":\"RouteWithoutChannel\",\"route\":\"wallet\",\"severity\":\"P0\"}"));
      assertThat(stack.metric("switchback_route_without_channel{route=\"wallet\"}")).isOne();
      group.hearsNothing();
    }
  }
}
