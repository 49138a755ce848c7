package dev.switchback.system.cli;

import static dev.switchback.system.harness.Eventually.consistently;
import static dev.switchback.system.harness.Eventually.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.switchback.harness.Ports;
import dev.switchback.harness.Program;
import dev.switchback.process.Programs;
import dev.switchback.system.harness.Answer;
import dev.switchback.system.harness.Checkout;
import dev.switchback.system.harness.Http;
import dev.switchback.system.harness.Reply;
import dev.switchback.system.harness.Stack;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** {@code switchback up} as a user runs it: one command, with its private Redis. */
@Tag("slow")
class UpTest {
  private final Stack stack = Stack.create("redis: ~\ngateway: {timeout: 60s}");
  private Program up;

  private void start() {
    up = Checkout.startUp(stack.dir(), Checkout.switchback("up"));
    up.awaitOutput("the gateway is ready");
  }

  @AfterEach
  void stop() {
    up.close();
    stack.close();
  }

  private Answer pay(String key) {
    return Http.post(stack.gateway("/payments"), "{}", "Idempotency-Key", key);
  }

  private static void assertGone(List<ProcessHandle> processes) {
    assertThat(processes).map(Programs::title).containsOnly("");
  }

  @Test
  void itSaysWhenItOnlyObservesAndHowToGoOn() {
    stack.configure("gateway: {mode: observe}");
    start();

    up.awaitOutput("only observes, and protects nothing");
    up.awaitOutput("switchback observed --suggest");
    assertThat(stack.cli("status").out()).contains("only observes");
    stack.configure("gateway: {mode: enforce}");
    assertThat(stack.cli("reload").out()).contains("The gateway now").doesNotContain("observes");
  }

  @Test
  void itReloadsRestartsWhatDiesAndDrainsOnSigterm() throws IOException {
    start();
    eventually(() -> assertThat(pay("first").status()).isEqualTo(200));

    stack.configure("channels: {wechat: ~, alipay: ~, bank: ~, unionpay: {weight: 1}}");
    // No backend has TLS, and the daemon has no use for the gateway's roots.
    Files.createFile(stack.dir().resolve("placeholder.pem"));
    stack.configure("gateway: {ca_file: placeholder.pem}");
    assertThat(stack.cli("reload").out()).contains("The gateway now", "The daemon now");
    assertThat(pay("second").header("X-Payment-Channel")).isEqualTo("unionpay");

    // The gateway would take these files; only the daemon opens what is wrong in them.
    stack.configure("gateway: {mode: observe}\npaging: {ca_file: not-pem}");
    Files.writeString(stack.dir().resolve("not-pem"), "text");
    assertThat(stack.cli("reload").err()).contains("not-pem");
    stack.configure(
        """
        paging: ~
        channels: {unionpay: {provider:
          {type: alipay, app_id: '2021000000000001', private_key_file: lost.pem, alipay_public_key_file: lost.pem}}}
        """);
    assertThat(stack.cli("reload").err()).contains("lost.pem");
    assertThat(pay("second").header("Idempotent-Replayed")).isEqualTo("true");

    String readyz = stack.admin("/readyz");
    stack.configure("admin: {listen: '127.0.0.1:%d'}".formatted(Ports.free()));
    assertThat(stack.cli("reload").err()).contains("admin.listen: changes only with a restart");
    Files.writeString(stack.configFile(), "wieght: 1\n", StandardOpenOption.APPEND);
    assertThat(stack.cli("reload").exit()).isEqualTo(2);

    // Each comes back on the configuration in force, though the file is now bad.
    for (String part : List.of("nginx", "redis-server", "--supervised")) {
      List<ProcessHandle> workers = Checkout.child(up, part).children().toList();
      ProcessHandle killed = Checkout.child(up, part);
      killed.destroyForcibly();
      eventually(() -> assertThat(Checkout.child(up, part)).isNotEqualTo(killed));
      eventually(() -> assertThat(workers).allMatch(worker -> Programs.title(worker).isEmpty()));
    }
    eventually(() -> assertThat(Http.get(readyz).status()).isEqualTo(200));
    eventually(() -> assertThat(pay("third").header("X-Payment-Channel")).isEqualTo("unionpay"));
    assertThat(pay("first").header("Idempotent-Replayed")).isEqualTo("true");

    CountDownLatch mayAnswer = new CountDownLatch(1);
    stack.backend().clear();
    stack.backend().answer(request -> Reply.json(201, "{}").once(mayAnswer));
    CompletableFuture<Answer> inFlight =
        Http.postAsync(stack.gateway("/payments"), "{}", "Idempotency-Key", "last");
    eventually(() -> assertThat(stack.backend().received()).hasSize(1));
    List<ProcessHandle> all = up.handle().descendants().toList();
    up.signal("TERM");
    eventually(() -> assertThat(Ports.isFree(stack.gatewayPort())).isTrue());
    mayAnswer.countDown();

    assertThat(inFlight.join().status()).isEqualTo(201);
    assertThat(up.awaitExit()).isZero();
    assertGone(all);
  }

  @Test
  void aStopWaitsForRequestsButNotForSilentConnectionsOrEndlessStreams() throws IOException {
    // Were they waited for, the stop would outlast this test's patience.
    stack.configure("gateway: {timeout: 1h}\nroutes: [{match: {path: /events}, action: pass}]");
    CountDownLatch mayAnswer = new CountDownLatch(1);
    Reply events =
        Reply.raw(
            out -> {
              out.write(
                  "HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\n\r\n".getBytes(UTF_8));
              new CountDownLatch(1).await();
            });
    stack
        .backend()
        .answer(
            request ->
                request.target().equals("/events") ? events : Reply.status(201).once(mayAnswer));
    start();

    try (Socket silent = open("");
        Socket halfAHead = open("POST /payments HTTP/1.1\r\n");
        Socket halfABody =
            open("POST /payments HTTP/1.1\r\nHost: a\r\nContent-Length: 9\r\n\r\n{");
        Socket stream = open("GET /events HTTP/1.1\r\nHost: a\r\n\r\n")) {
      assertThat(stream.getInputStream().read()).isEqualTo('H');
      CompletableFuture<Answer> inFlight = Http.postAsync(stack.gateway("/payments"), "{}");
      eventually(() -> assertThat(stack.backend().received()).hasSize(2));
      up.signal("TERM");
      eventually(() -> assertThat(Ports.isFree(stack.gatewayPort())).isTrue());
      consistently(Duration.ofSeconds(2), () -> assertThat(inFlight).isNotDone());
      mayAnswer.countDown();

      assertThat(inFlight.join().status()).isEqualTo(201);
      eventually(() -> assertThat(up.isAlive()).isFalse());
      assertThat(up.awaitExit()).isZero();
      for (Socket cutOff : List.of(silent, halfAHead, halfABody)) {
        assertThat(cutOff.getInputStream().read()).isNegative();
      }
    }
  }

  private Socket open(String start) throws IOException {
    Socket socket = new Socket(InetAddress.getLoopbackAddress(), stack.gatewayPort());
    socket.getOutputStream().write(start.getBytes(UTF_8));
    return socket;
  }

  @Test
  void aPaymentThatOnlyTheClaimLogHasIsBackBeforeThePortOpens() throws IOException {
    start();
    ProcessHandle daemon = Checkout.child(up, "--supervised");
    Programs.signal("STOP", daemon.pid());
    assertThat(pay("lost").status()).isEqualTo(200);
    List<ProcessHandle> all = up.handle().descendants().toList();
    up.kill();
    daemon.destroyForcibly();
    eventually(() -> assertGone(all));
    Path redis = stack.dir().resolve("data/redis");
    Files.move(redis, redis.resolveSibling("lost"));

    start();

    assertThat(pay("lost").header("Idempotent-Replayed")).isEqualTo("true");
    assertThat(stack.backend().received()).hasSize(1);
    assertThat(up.output()).doesNotContain("silent");
  }

  @Test
  void killingItLeavesNoChildBehind() {
    start();
    List<ProcessHandle> all = up.handle().descendants().toList();
    assertThat(all).hasSizeGreaterThanOrEqualTo(5);

    up.kill();

    eventually(() -> assertGone(all));
    assertThat(stack.cli("reload").err()).contains("no gateway or daemon runs");
  }
}
