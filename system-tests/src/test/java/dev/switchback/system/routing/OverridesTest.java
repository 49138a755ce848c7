package dev.switchback.system.routing;

import static dev.switchback.system.harness.Eventually.eventually;
import static dev.switchback.system.routing.Routed.channel;
import static dev.switchback.system.routing.Routed.channels;
import static dev.switchback.system.routing.Routed.run;
import static dev.switchback.system.routing.Routed.state;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.switchback.harness.Program;
import dev.switchback.process.Programs;
import dev.switchback.system.harness.Http;
import dev.switchback.system.harness.Reply;
import dev.switchback.system.harness.Stack;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Two gateways and no daemon. */
class OverridesTest {
  private static Stack first;
  private static Stack second;

  @BeforeAll
  static void start() {
    first = Stack.create().startGateway();
    second = first.sibling("").startGateway();
  }

  @AfterEach
  void liftEverything() {
    first.backend().answer(request -> Reply.json(200, "{}"));
    for (String name : List.of("wechat", "alipay", "bank")) {
      run(first, "restore", name, "--now");
      run(first, "weight", name, "--reset");
    }
  }

  @AfterAll
  static void stop() {
    try (Stack unused = first) {
      second.close();
    }
  }

  @Test
  void degradeReturnsOnlyOnceEveryWorkerOfEveryGatewayObeys() {
    String out = run(first, "degrade", "wechat", "--reason", "微信 outage").out();

    assertThat(out).containsPattern("applied on 2/2 gateways in \\d+ ms");
    assertThat(channels(second)).containsExactly("alipay", "bank");
    assertThat(channels(first)).containsExactly("alipay", "bank");
    JsonNode wechat = channel(second, "wechat");
    assertThat(wechat.path("state").asText()).isEqualTo("FORCED_OFF");
    assertThat(wechat.path("reason").asText()).isEqualTo("微信 outage");
    assertThat(wechat.at("/force_off/by").asText()).contains("@");
    assertThat(channel(second, "alipay").path("share").asDouble()).isEqualTo(0.6);

    run(second, "restore", "wechat");
    assertThat(channels(first)).contains("wechat");
  }

  @Test
  void aGatewayThatCannotConfirmIsWaitedForAndThenNamed() {
    List<Long> workers = second.workerPids();
    workers.forEach(pid -> Programs.signal("STOP", pid));
    try {
      assertThat(run(first, "degrade", "wechat", "--reason", "drill").out())
          .contains(
              "applied on 1/2 gateways", ":" + second.gatewayPort() + " is stopped or cut off");
      assertThat(run(first, "status").out()).containsPattern("silent +1 version");
    } finally {
      workers.forEach(pid -> Programs.signal("CONT", pid));
    }
    eventually(() -> assertThat(channels(second)).doesNotContain("wechat"));
  }

  @Test
  void theLastServingChannelNeedsForce() {
    run(first, "degrade", "wechat", "--reason", "drill");
    run(first, "weight", "alipay", "0");

    for (Program.Result refused :
        List.of(
            first.cli("degrade", "bank", "--reason", "drill"), first.cli("weight", "bank", "0"))) {
      assertThat(refused.exit()).isEqualTo(1);
      assertThat(refused.err()).contains("bank is the last serving channel", "--force");
    }
    assertThat(channels(first)).containsExactly("bank");

    run(first, "degrade", "bank", "--reason", "drill", "--force");
    assertThat(Http.get(first.gateway("/quote")).status()).isEqualTo(503);
  }

  @Test
  void aWeightHoldsUntilItIsReset() {
    run(first, "weight", "bank", "120", "--reason", "promotion");

    assertThat(channel(first, "bank").path("share").asDouble()).isEqualTo(0.6);
    assertThat(run(first, "status").out())
        .containsPattern("bank .* 60.0% +120\\*")
        .contains("bank: weight set to 120: promotion (configured: 20), by ", "until reset");

    run(first, "weight", "bank", "--reset");
    assertThat(channel(first, "bank").path("share").asDouble()).isEqualTo(0.2);
  }

  @Test
  void aDryRunShowsWhereTrafficWouldGoAndChangesNothing() {
    assertThat(run(first, "degrade", "wechat", "--reason", "drill", "--dry-run").out())
        .containsPattern("alipay +\\w+ +60.0% +30.0%");
    assertThat(state(first, "wechat")).isNotEqualTo("FORCED_OFF");
  }

  @Test
  void anEjectionOnOneGatewayReachesTheOther() {
    first.backend().answer(request -> Reply.status(request.channel().equals("bank") ? 500 : 200));
    eventually(
        () -> {
          for (int i = 0; i < 50; i++) {
            Http.post(first.gateway("/payments"), "{}");
          }
          assertThat(state(first, "bank")).isEqualTo("DEGRADED");
        });
    first.backend().answer(request -> Reply.status(200));

    eventually(() -> assertThat(channels(second)).containsExactly("alipay", "wechat"));
    JsonNode event =
        run(second, "events", "--channel", "bank", "-n", "1", "--json").json().at("/events/0");
    assertThat(event.path("action").asText()).isEqualTo("eject");
    assertThat(event.path("by").asText()).endsWith(":" + first.gatewayPort());
  }

  @Test
  void aReasonStaysTextInEveryTable() {
    run(first, "degrade", "wechat", "--reason", "a\033[2Jb\n@|red c|@ %s");

    for (String command : List.of("status", "events")) {
      assertThat(run(first, command).out()).contains("a?[2Jb @|red c|@ %s").doesNotContain("\033");
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          degrade wechta --reason x          | unknown channel
          degrade wechat                     | --reason
          degrade wechat --reason=           | a reason is required
          degrade wechat --reason x --for 30 | is not a duration
          weight wechat                      | either a weight or --reset
          weight wechat 5 --reset            | either a weight or --reset
          weight wechat -5                   | a weight is from 0
          events --limit 0                   | --limit is from 1
          """)
  void aMistakeExitsWithTwoAndNamesItsCause(String words, String cause) {
    Program.Result result = first.cli(words.split(" "));

    assertThat(result.exit()).isEqualTo(2);
    assertThat(result.err()).contains(cause);
  }
}
