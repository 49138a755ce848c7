package dev.switchback.system.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.switchback.harness.Ports;
import dev.switchback.harness.Program;
import dev.switchback.system.harness.Checkout;
import dev.switchback.system.harness.Http;
import dev.switchback.system.harness.Stack;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CommandLineTest {
  @AutoClose private final Stack stack = Stack.create();

  @Test
  void theStarterFilePassesCheckAndIsNeverReplaced() throws IOException {
    Path file = stack.dir().resolve("new/switchback.yml");
    assertThat(Stack.command("init", "-c", file.toString()).exit()).isZero();
    assertThat(Stack.command("check", "-c", file.toString()).exit()).isZero();

    Files.writeString(file, "mine");
    assertThat(Stack.command("init", "-c", file.toString()).exit()).isEqualTo(1);
    assertThat(file).hasContent("mine");
  }

  @ParameterizedTest
  @CsvSource({"up, gateway", "up, admin", "gateway, gateway", "daemon, admin"})
  void aBusyPortIsOneMessageAndExitCodeTwo(String command, String section) {
    stack.configure(section + ": {listen: $BACKEND_ADDRESS}");

    Program.Result result = stack.cli(command);

    assertThat(result.exit()).isEqualTo(2);
    assertThat(result.err().lines())
        .singleElement()
        .asString()
        .contains("switchback.yml", section + ".listen", "Address already in use");
  }

  @Test
  void theDaemonAloneNeedsARedis() {
    Program.Result result = stack.configure("redis: ~").cli("daemon");
    assertThat(result.exit()).isEqualTo(2);
    assertThat(result.err()).contains("redis.url: is required");
  }

  @Test
  void theGatewayAloneSaysThatItLacksARedis() {
    String folder = stack.dir().resolve("rendered").toString();
    assertThat(stack.cli("gateway", "--render", folder).err()).isEmpty();

    Program.Result result = stack.configure("redis: ~").cli("gateway", "--render", folder);

    assertThat(result.exit()).isZero();
    assertThat(result.err()).contains("redis.url is not set");
  }

  @Test
  void theGatewayAloneRoutesAndKeepsItsDataFolderToItself() {
    try (Program gateway = Program.start(stack.dir(), Checkout.switchback("gateway"))) {
      gateway.awaitOutput("the gateway is ready");
      assertThat(Http.get(stack.gateway("/")).header("X-Payment-Channel")).isNotNull();

      stack.configure("gateway: {listen: '127.0.0.1:%d'}".formatted(Ports.free()));
      assertThat(stack.cli("gateway").err()).contains("a gateway already runs with data_dir");

      assertThat(stack.cli("reload").exit()).isZero();
      assertThat(Http.get(stack.gateway("/")).status()).isEqualTo(200);
    }
  }

  @Test
  void aLiveCheckNamesWhatDoesNotAnswer() {
    assertThat(stack.cli("check", "--live").exit()).isZero();

    stack.redis().kill();
    stack.backend().stop();
    Program.Result result = stack.cli("check", "--live");

    assertThat(result.exit()).isEqualTo(1);
    assertThat(result.out()).containsPattern("failure +redis").containsPattern("failure +backend");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          gateway.ca_file | gateway: {ca_file: ca.pem}
          redis.ca_file | redis: {url: "rediss://127.0.0.1", ca_file: ca.pem}
          payments.ca_file | payments: {ca_file: ca.pem}
          paging.ca_file | paging: {ca_file: ca.pem}
          channels.bank.probes | channels: {bank: {probes: {http: {url: "$BACKEND/", ca_file: ca.pem}}}}
          outbox.webhooks.a.ca_file | outbox: {webhooks: {a: {url: "$BACKEND/", ca_file: ca.pem, \
          secret: whsec_MDEyMzQ1Njc4OWFiY2RlZjAxMjM0NTY3ODlhYmNkZWY=}}}
          """)
  void checkNamesEveryCaFileThatHoldsNoCertificate(String key, String yaml) throws IOException {
    stack.configure(yaml);
    for (String content : List.of("", "text")) {
      Files.writeString(stack.dir().resolve("ca.pem"), content);
      Program.Result result = stack.cli("check");

      assertThat(result.exit()).as(result.err()).isEqualTo(1);
      assertThat(result.out()).containsPattern("failure +" + key + " .*ca.pem holds no PEM");
    }
  }

  @Test
  void everyCommandsHelpHasAnExample() {
    String commands = Stack.command("--help").out().split("Commands:", 2)[1];
    List<String> names =
        commands
            .lines()
            .filter(line -> line.matches("  \\w.*"))
            .map(line -> line.strip().split(" ", 2)[0])
            .toList();

    assertThat(names).contains("up", "status", "degrade");
    assertThat(names)
        .allSatisfy(name -> assertThat(Stack.command(name, "--help").out()).contains("Example"));
    assertThat(Stack.command("completion").out()).contains(names);
  }
}
