package dev.switchback.system.journal;

import static dev.switchback.system.harness.Eventually.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.switchback.harness.Ports;
import dev.switchback.harness.Program;
import dev.switchback.system.harness.Checkout;
import dev.switchback.system.harness.Stack;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.time.Duration;
import java.util.Base64;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The packaged daemon where there is no broker. */
@Tag("slow")
class KafkaAbsentTest {
  @AutoClose private final Hook orders = new Hook();
  @AutoClose private final Stack stack = Stack.create(orders.yaml("orders"));
  private final Till till = new Till(stack);
  @AutoClose private Program daemon;

  private void start(String javaOptions) {
    orders.takeAll();
    Map<String, String> environment = Map.of("JDK_JAVA_OPTIONS", javaOptions);
    daemon = Program.start(stack.dir(), environment, Checkout.switchback("daemon"));
    till.awaitReady();
  }

  private void sendTo(String address, int waitMs) {
    stack.configure(
        "outbox: {kafka: {bootstrap_servers: '%s', topic: t, properties: {max.block.ms: %d}}}"
            .formatted(address, waitMs));
  }

  private String listing() {
    return stack.cli("outbox", "list", "--receiver", "kafka").out();
  }

  @Test
  void noClassOfKafkasIsLoadedUnlessItIsConfigured() throws IOException {
    start("-Xlog:class+load:file=classes.log");
    till.pay("plain", "SUCCEEDED");
    till.awaitDelivered();

    assertThat(Files.readAllLines(stack.dir().resolve("classes.log")))
        .anyMatch(line -> line.contains("dev.switchback.outbox.Relay"))
        .noneMatch(line -> line.contains("org.apache.kafka"));
  }

  @Test
  void aHostThatIsUnknownAndThenOneThatIsDownAreReportedWhileWebhooksGoOn() throws IOException {
    Files.writeString(stack.dir().resolve("hosts"), "127.0.0.1 localhost\n");
    sendTo("kafka.invalid:9092", 200);
    start("-Djdk.net.hosts.file=hosts");

    till.pay("unresolved", "SUCCEEDED");
    orders.awaitTries("unresolved", 1);
    eventually(
        () -> assertThat(listing()).contains("no host of kafka.invalid:9092 can be resolved"));

    String closed = "127.0.0.1:" + Ports.free();
    sendTo(closed, 200);
    assertThat(stack.cli("reload").exit()).isZero();
    stack.cli("outbox", "retry");
    eventually(() -> assertThat(listing()).contains("no broker answered at " + closed));
  }

  @Test
  void neitherAReloadNorAStopWaitsForABrokerThatNeverAnswers() throws IOException {
    try (ServerSocket first = silentBroker();
        ServerSocket second = silentBroker()) {
      sendTo("127.0.0.1:" + first.getLocalPort(), 600_000);
      start("");
      till.pay("stuck", "SUCCEEDED");

      try (Socket unused = first.accept()) {
        sendTo("127.0.0.1:" + second.getLocalPort(), 600_000);
        assertThat(stack.cli("reload").exit()).isZero();
        try (Socket unusedToo = second.accept()) {
          assertThat(
                  stack
                      .api("GET", "/v1/outbox?receiver=kafka", null)
                      .json()
                      .at("/events/0/failures")
                      .asText())
              .isEqualTo("0");
          long begun = System.nanoTime();
          daemon.signal("TERM");
          daemon.awaitExit();
          // A delivery that went on would be waited for, for 3 s.
          assertThat(Duration.ofNanos(System.nanoTime() - begun)).isLessThan(Duration.ofSeconds(3));
        }
      }
    }
    assertThat(daemon.output()).doesNotContain("outbox to kafka failed");
  }

  @Test
  void anOauthLoginGetsAsFarAsTheBroker() throws IOException {
    byte[] claims = "{\"sub\":\"switchback\",\"exp\":4102444800}".getBytes(UTF_8);
    String token =
        "e30." + Base64.getUrlEncoder().withoutPadding().encodeToString(claims) + ".c2ln";
    String url = "file:" + Files.writeString(stack.dir().resolve("token"), token);
    sendTo("127.0.0.1:" + Ports.free(), 200);
    stack.configure(
        """
        outbox: {kafka: {properties: {
          security.protocol: SASL_PLAINTEXT, sasl.mechanism: OAUTHBEARER,
          sasl.oauthbearer.token.endpoint.url: '%1$s',
          sasl.login.callback.handler.class: %2$s.OAuthBearerLoginCallbackHandler,
          sasl.jaas.config: '%2$s.OAuthBearerLoginModule required;'}}}
        """
            .formatted(url, "org.apache.kafka.common.security.oauthbearer"));
    start("-Dorg.apache.kafka.sasl.oauthbearer.allowed.urls=" + url);

    till.pay("with-token", "SUCCEEDED");

    eventually(() -> assertThat(listing()).contains("no broker answered"));
  }

  private static ServerSocket silentBroker() throws IOException {
    ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
    socket.setSoTimeout(30_000);
    return socket;
  }
}
