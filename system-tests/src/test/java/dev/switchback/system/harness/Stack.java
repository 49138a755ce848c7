package dev.switchback.system.harness;

import static dev.switchback.system.harness.Eventually.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.switchback.cli.Main;
import dev.switchback.crypto.Digests;
import dev.switchback.daemon.Config;
import dev.switchback.daemon.Daemon;
import dev.switchback.harness.Program;
import dev.switchback.harness.RedisServer;
import dev.switchback.harness.Scratch;
import dev.switchback.http.Routes;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.URLEncoder;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import picocli.CommandLine.Help.Ansi;

/** One Switchback node with its Redis and a recording backend. Nothing starts until asked. */
public final class Stack implements AutoCloseable {
  private static final String TOKEN = "test-admin-token";

  private final Scratch scratch = Scratch.create();
  private final RedisServer redis;
  private final Backend backend;
  private final boolean isSibling;
  private final StackFile file;
  private final GatewayServer gateway = new GatewayServer();
  private Daemon daemon;
  private Program daemonProcess;

  private Stack(RedisServer redis, Backend backend, boolean isSibling, List<String> layers) {
    this.redis = redis;
    this.backend = backend;
    this.isSibling = isSibling;
    file = new StackFile(dir().resolve("switchback.yml"), backend, redis.url(), TOKEN, layers);
  }

  public static Stack create() {
    return create("");
  }

  /** The YAML is merged over the defaults of {@link StackFile}. */
  public static Stack create(String yaml) {
    return new Stack(RedisServer.start(), Backend.start(), false, List.of(yaml));
  }

  /** Another node with this one's Redis, backend and YAML, and its own ports and folder. */
  public Stack sibling(String yaml) {
    return new Stack(redis, backend, true, file.layers()).configure(yaml);
  }

  public Stack configure(String yaml) {
    file.merge(yaml);
    return this;
  }

  public Stack start() {
    return startDaemon().startGateway();
  }

  public Stack startGateway() {
    gateway.start(config(), gatewayPort());
    return this;
  }

  /** Starts the daemon in this JVM, and waits until it is ready. */
  public Stack startDaemon() {
    startDaemonUnready();
    eventually(this::assertDaemonReady);
    return this;
  }

  /** For tests in which Redis or the database is down. */
  public Stack startDaemonUnready() {
    daemon = Daemon.start(config());
    return this;
  }

  /** Starts the daemon as a process, which can be killed or frozen. */
  public Program spawnDaemon() {
    return spawnDaemon(Checkout.switchback("daemon"));
  }

  Program spawnDaemon(List<String> command) {
    daemonProcess = Program.start(dir(), command);
    Eventually.whileAlive(daemonProcess, this::assertDaemonReady);
    return daemonProcess;
  }

  private void assertDaemonReady() {
    Answer ready = Http.get(admin("/readyz"));
    assertThat(ready.status()).as(ready.text()).isEqualTo(200);
  }

  public void stopGateway() {
    gateway.stop();
  }

  public void stopDaemon() {
    if (daemon != null) {
      daemon.close();
      daemon = null;
    }
    if (daemonProcess != null) {
      daemonProcess.close();
    }
  }

  /** Applies the file to the gateway and the in-process daemon, where they run. */
  public void reload() {
    if (daemon != null) {
      daemon.reconfigure(config());
    }
    gateway.reload(config());
  }

  public RedisServer redis() {
    return redis;
  }

  public Backend backend() {
    return backend;
  }

  public Path dir() {
    return scratch.path();
  }

  public Path configFile() {
    return file.path();
  }

  public Config config() {
    return Config.load(configFile());
  }

  public int gatewayPort() {
    return file.port("gateway");
  }

  public String gateway(String path) {
    return "http://127.0.0.1:" + gatewayPort() + path;
  }

  public String admin(String path) {
    return "http://127.0.0.1:" + file.port("admin") + path;
  }

  public List<Routes.Endpoint> endpoints() {
    return daemon.endpoints();
  }

  public String token() {
    return TOKEN;
  }

  public Answer api(String method, String path, String body, String... headers) {
    List<String> all = new ArrayList<>(List.of(headers));
    all.addAll(List.of("Authorization", "Bearer " + TOKEN, "Content-Type", "application/json"));
    return Http.send(
        method,
        admin(path),
        body == null ? new byte[0] : body.getBytes(UTF_8),
        all.toArray(String[]::new));
  }

  /** The newest attempt of a key or an order, as the journal has it. */
  public JsonNode payment(String name) {
    Answer answer = api("GET", "/v1/payments?q=" + URLEncoder.encode(name, UTF_8), null);
    assertThat(answer.status()).as(answer.text()).isEqualTo(200);
    return answer.json().path("payments").path(0);
  }

  public void awaitPayment(String name, String status) {
    eventually(() -> assertThat(payment(name).path("status").asText()).as(name).isEqualTo(status));
  }

  /** Until Redis has all of the journal, and claims no longer ask a daemon. */
  public void awaitRefilled(Duration longest) {
    eventually(
        longest,
        () -> {
          assertDaemonReady();
          assertThat(api("GET", "/v1/status", null).json().at("/journal/is_refilling").asText())
              .isEqualTo("false");
        });
  }

  public double metric(String selector) {
    return Samples.sum(Http.get(admin("/metrics")).text(), selector);
  }

  /** Straight from the gateway, without Redis or the daemon. */
  public String gatewayMetrics() {
    Answer metrics =
        Http.get(
            gateway("/_switchback/metrics"), "Authorization", "Bearer " + Digests.sha256Hex(TOKEN));
    assertThat(metrics.status()).as(metrics.text()).isEqualTo(200);
    return metrics.text();
  }

  /** Runs a command in this JVM, on this node's file. */
  public Program.Result cli(String... arguments) {
    return command(
        Stream.concat(Stream.of(arguments), Stream.of("-c", configFile().toString()))
            .toArray(String[]::new));
  }

  public static Program.Result command(String... arguments) {
    StringWriter out = new StringWriter();
    StringWriter err = new StringWriter();
    int exit = Main.run(new PrintWriter(out), new PrintWriter(err), Ansi.OFF, arguments);
    return new Program.Result(exit, out.toString(), err.toString());
  }

  public Program nginx() {
    return gateway.program();
  }

  public List<Long> workerPids() {
    return gateway.workerPids();
  }

  public String gatewayLog() {
    return gateway.log();
  }

  /** Any other error in nginx's log fails the test when the stack is closed. */
  public Stack allowLog(String regex) {
    gateway.allowLog(regex);
    return this;
  }

  @Override
  public void close() {
    if (redis.wasKilled()) {
      // A Redis that dies with a command unread resets the connection, which nginx itself logs.
      allowLog("(recv|send)\\(\\) failed \\(104: .*context: ngx.timer");
    }
    try (scratch) {
      gateway.kill();
      stopDaemon();
      if (!isSibling) {
        backend.close();
        redis.close();
      }
      gateway.assertCleanLog();
    }
  }
}
