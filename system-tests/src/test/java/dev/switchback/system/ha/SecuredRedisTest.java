package dev.switchback.system.ha;

import static dev.switchback.system.harness.Eventually.eventually;
import static dev.switchback.system.routing.Routed.channels;
import static dev.switchback.system.routing.Routed.run;
import static org.assertj.core.api.Assertions.assertThat;

import dev.switchback.harness.Ports;
import dev.switchback.harness.Program;
import dev.switchback.harness.RedisServer;
import dev.switchback.harness.Scratch;
import dev.switchback.system.harness.Checkout;
import dev.switchback.system.harness.Http;
import dev.switchback.system.harness.Stack;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import redis.clients.jedis.Jedis;

/** A Redis behind TLS, with the ACL user that docs/deployment.md prescribes. */
class SecuredRedisTest {
  private static final Scratch FILES = Scratch.create();
  private static final int TLS_PORT = Ports.free();
  private static RedisServer redis;

  @BeforeAll
  static void start() throws IOException {
    certify("redis", "DNS:localhost,IP:127.0.0.1");
    certify("stranger", "DNS:localhost,IP:127.0.0.1");
    redis = RedisServer.start(tlsSettings(TLS_PORT));
    try (Jedis admin = new Jedis("127.0.0.1", redis.port())) {
      admin.aclSetUser("switchback", documentedRules());
    }
  }

  @AfterAll
  static void stop() {
    redis.close();
    FILES.close();
  }

  @Test
  void gatewayDaemonAndCliStayWithinTheirUserDatabaseAndPrefix() {
    try (Stack stack = Stack.create(section("switchback:p%40ss@localhost", "redis")).start();
        Jedis admin = new Jedis("127.0.0.1", redis.port())) {
      assertThat(run(stack, "degrade", "bank", "--reason", "drill").out())
          .contains("applied on 1/");
      assertThat(channels(stack)).containsExactly("alipay", "wechat");
      assertThat(Http.post(stack.gateway("/payments"), "{}", "Idempotency-Key", "k1").status())
          .isEqualTo(200);
      eventually(() -> assertThat(run(stack, "payment", "list").out()).contains("k1"));

      assertThat(admin.aclLog()).filteredOn(denial -> !denial.getReason().equals("auth")).isEmpty();
      assertThat(admin.dbSize()).isZero();
      admin.select(3);
      assertThat(admin.exists("shop:hc:switch_events")).isTrue();
    }
  }

  @Test
  void gatewayAndCliFindThePrimaryThroughASentinelWithTlsAndAPassword() throws IOException {
    int port = Ports.free();
    Path file =
        Files.writeString(
            FILES.path().resolve("sentinel.conf"),
            """
            bind 127.0.0.1
            port 0
            tls-replication yes
            requirepass sentinel-secret
            sentinel monitor shop 127.0.0.1 %d 1
            """
                .formatted(TLS_PORT));
    Files.write(file, List.of(tlsSettings(port)), StandardOpenOption.APPEND);
    List<String> command = List.of("redis-server", file.toString(), "--sentinel");
    String yaml =
        """
        redis:
          {url: ~, username: switchback, password: p@ss, db: 4, prefix: "shop:", ca_file: "%s",
           sentinel: {master: shop, nodes: ["localhost:%d"], password: sentinel-secret}}
        """
            .formatted(pem("redis"), port);
    try (Program sentinel = Program.start(FILES.path(), command);
        Stack stack = Stack.create(yaml)) {
      sentinel.awaitOutput("+monitor");
      stack.startGateway();

      eventually(
          () ->
              assertThat(run(stack, "degrade", "bank", "--reason", "drill").out())
                  .contains("applied on 1/1"));
    }
  }

  @ParameterizedTest
  @CsvSource({
    "switchback:guess@localhost,  redis,    WRONGPASS, WRONGPASS",
    "switchback:p%40ss@localhost, stranger, TLS with,  certificate"
  })
  void aWrongPasswordOrCertificateIsNamedAndRoutingGoesOn(
      String login, String trusted, String cliSays, String gatewaySays) {
    try (Stack stack =
        Stack.create(section(login, trusted)).allowLog("certificate").startGateway()) {
      Program.Result status = stack.cli("status");

      assertThat(status.exit()).isEqualTo(1);
      assertThat(status.err()).contains(cliSays).doesNotContain("guess", "p@ss");
      assertThat(stack.gatewayLog()).contains(gatewaySays).doesNotContain("guess", "p@ss");
      assertThat(channels(stack)).hasSize(3);
    }
  }

  private static String section(String loginAndHost, String trusted) {
    return "redis: {url: 'rediss://%s:%d/3', prefix: 'shop:', ca_file: '%s'}"
        .formatted(loginAndHost, TLS_PORT, pem(trusted));
  }

  private static String[] documentedRules() throws IOException {
    String command = "user switchback ";
    return Files.readAllLines(Checkout.root().resolve("docs/deployment.md")).stream()
        .filter(line -> line.startsWith(command))
        .findFirst()
        .orElseThrow()
        .substring(command.length())
        .replace("PASSWORD", "p@ss")
        .split(" ");
  }

  private static String[] tlsSettings(int port) {
    return new String[] {
      "tls-port " + port,
      "tls-cert-file " + pem("redis"),
      "tls-key-file " + FILES.path().resolve("redis.key"),
      "tls-ca-cert-file " + pem("redis"),
      "tls-auth-clients no"
    };
  }

  private static String pem(String name) {
    return FILES.path().resolve(name + ".pem").toString();
  }

  private static void certify(String name, String hosts) {
    String command =
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2"
            + " -subj /CN=%1$s -addext subjectAltName=%2$s -keyout %1$s.key -out %1$s.pem";
    Program.Result result =
        Program.run(FILES.path(), List.of(command.formatted(name, hosts).split(" ")));
    assertThat(result.exit()).as(result.err()).isZero();
  }
}
