package dev.switchback.system.cli;

import static dev.switchback.system.harness.Eventually.eventually;
import static java.nio.file.StandardOpenOption.APPEND;
import static org.assertj.core.api.Assertions.assertThat;

import dev.switchback.harness.Program;
import dev.switchback.process.Programs;
import dev.switchback.system.harness.Answer;
import dev.switchback.system.harness.Checkout;
import dev.switchback.system.harness.Http;
import dev.switchback.system.harness.Stack;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** {@code switchback up} on what a crash has left in {@code data_dir}. */
@Tag("slow")
class CrashRecoveryTest {
  private final Stack stack =
      Stack.create(
          """
          redis: ~
          admin: {token: ~}
          channels: {wechat: {}, bank: {weight: 0, backend: "https://127.0.0.1:1"}}
          routes: [{match: {path: /payments}, action: pay}]
          """);
  private final Path data = stack.dir().resolve("data");
  private final Path increments = data.resolve("redis/appendonlydir/appendonly.aof.1.incr.aof");
  private final Path manifest = increments.resolveSibling("appendonly.aof.manifest");
  private Program up;

  private void start() {
    up = Checkout.startUp(stack.dir(), Checkout.switchback("up"));
    up.awaitOutput("the gateway routes");
    assertThat(Http.get(stack.gateway("/")).status()).isEqualTo(200);
  }

  @AfterEach
  void stop() {
    up.close();
    stack.close();
  }

  private void crash() {
    List<ProcessHandle> all = up.handle().descendants().toList();
    up.close();
    eventually(() -> assertThat(all).map(Programs::title).containsOnly(""));
  }

  private Answer pay(String key) {
    return Http.post(stack.gateway("/payments"), "{}", "Idempotency-Key", key);
  }

  private void payAndAwaitTheJournal(String key) {
    eventually(() -> assertThat(pay(key).status()).isEqualTo(200));
    eventually(
        () -> assertThat(stack.cli("payment", "list", "--state", "PENDING").out()).contains(key));
  }

  private void assertIsReplayedAndNotSentAgain(String key) {
    stack.backend().clear();
    eventually(() -> assertThat(pay(key).header("Idempotent-Replayed")).isEqualTo("true"));
    assertThat(stack.backend().received()).isEmpty();
  }

  private List<Path> files() throws IOException {
    try (Stream<Path> all = Files.walk(data)) {
      return all.filter(Files::isRegularFile).toList();
    }
  }

  @Test
  void withEveryFileButTheJournalEmptiedItRoutesAndRefillsRedis() throws IOException {
    start();
    payAndAwaitTheJournal("paid");
    crash();
    for (Path file : files()) {
      if (!file.getFileName().toString().startsWith("journal.db")) {
        Files.write(file, new byte[0]);
      }
    }
    assertThat(stack.cli("reload").err()).contains("no gateway or daemon runs");

    start();

    assertIsReplayedAndNotSentAgain("paid");
    payAndAwaitTheJournal("next");
    assertThat(Files.readString(data.resolve("admin.token"))).hasSize(48);
    assertThat(files()).map(Path::toString).anyMatch(file -> file.matches(".*/damaged.*manifest"));
  }

  @Test
  void aPaymentThatOnlyRedisHadSurvivesZerosAtTheEndOfItsFile() throws IOException {
    start();
    up.awaitOutput("the gateway is ready");
    Programs.signal("STOP", Checkout.child(up, "--supervised").pid());
    assertThat(pay("unjournalled").status()).isEqualTo(200);
    crash();
    Files.write(increments, new byte[4096], APPEND);
    for (String log : List.of("claims.open", "claims.closed")) {
      Files.deleteIfExists(data.resolve("gateway-state/workers").resolve(log));
    }

    start();

    assertIsReplayedAndNotSentAgain("unjournalled");
  }

  @Test
  void aRedisThatDiesAndLeavesDamageIsMendedWhileTheGatewayRuns() throws IOException {
    start();
    payAndAwaitTheJournal("paid");
    ProcessHandle nginx = Checkout.child(up, "nginx");
    ProcessHandle redis = Checkout.child(up, "redis-server");
    Programs.signal("STOP", redis.pid());
    byte[] written = Files.readAllBytes(increments);
    Arrays.fill(written, written.length / 2, written.length, (byte) 0);
    written[written.length - 1] = '\n';
    Files.write(increments, written);

    redis.destroyForcibly();

    assertIsReplayedAndNotSentAgain("paid");
    assertThat(Checkout.child(up, "nginx")).isEqualTo(nginx);
  }

  @Test
  void itRoutesWhileRedisCannotStartAndLeavesANewerFormatAlone() throws IOException {
    Files.createDirectories(manifest.getParent());
    Files.writeString(manifest, "file appendonly.aof.1.base.rdb seq 1 type b\n");
    Path base =
        Files.writeString(manifest.resolveSibling("appendonly.aof.1.base.rdb"), "REDIS0099");

    start();

    assertThat(up.output()).doesNotContain("the gateway is ready");
    eventually(
        () -> assertThat(up.output().split("RDB format version 99", -1)).hasSizeGreaterThan(3));
    assertThat(pay("refused").status()).isEqualTo(503);
    assertThat(base).hasContent("REDIS0099");
  }
}
