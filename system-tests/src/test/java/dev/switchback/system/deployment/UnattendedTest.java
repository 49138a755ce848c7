package dev.switchback.system.deployment;

import static dev.switchback.system.harness.Eventually.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.switchback.harness.Ports;
import dev.switchback.harness.Program;
import dev.switchback.system.harness.Checkout;
import dev.switchback.system.harness.Http;
import dev.switchback.system.harness.Stack;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.RandomAccessFile;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Switchback as a service: at boot, over a year, and beside other users. */
@Tag("slow")
class UnattendedTest {
  private static final long FULL_LOG = 64 << 20;

  private final Stack stack = Stack.create();
  private final Path data = stack.dir().resolve("data");
  private Program program;

  @AfterEach
  void stop() {
    if (program != null) {
      program.close();
    }
    stack.close();
  }

  private void start(String command) {
    program = Checkout.startUp(stack.dir(), Checkout.switchback(command));
    program.awaitOutput("the gateway is ready");
  }

  @Test
  void upRoutesWhileItsDaemonWaitsForItsNameToResolve() throws IOException {
    stack.configure("admin: {listen: 'late.test:%d'}".formatted(Ports.free()));
    // The JVMs ask this file alone.
    Path hosts = Files.createFile(stack.dir().resolve("hosts"));
    String options = "-Djdk.net.hosts.file=" + hosts + " -Dsun.net.inetaddr.negative.ttl=0";
    program =
        Program.start(stack.dir(), Map.of("JAVA_TOOL_OPTIONS", options), Checkout.switchback("up"));
    program.awaitOutput("admin.listen: waiting for late.test");
    // nginx starts beside the daemon, and may be the slower.
    eventually(() -> assertThat(Http.get(stack.gateway("/")).status()).isEqualTo(200));

    Files.writeString(hosts, "127.0.0.1 late.test\n");

    program.awaitOutput("the gateway is ready");
    assertThat(Http.get(stack.admin("/healthz")).status()).isEqualTo(200);
  }

  @ParameterizedTest
  @CsvSource({"up, gateway", "gateway, gateway", "daemon, admin"})
  void itWaitsForAnAddressThatIsNotAssignedUntilItIsStopped(String command, String section) {
    stack.configure(section + ": {listen: '192.0.2.1:9100'}");
    program = Program.start(stack.dir(), Checkout.switchback(command));
    program.awaitOutput(section + ".listen: waiting for 192.0.2.1");

    program.signal("TERM");

    assertThat(program.awaitExit()).isZero();
  }

  @ParameterizedTest
  @ValueSource(strings = {"switchback", "switchback-gateway", "switchback-daemon"})
  void noUnitEverGivesUp(String unit) {
    assertThat(Checkout.root().resolve("packaging/src/systemd/" + unit + ".service"))
        .content()
        .contains("\nRestart=always\n", "\nStartLimitIntervalSec=0\n")
        .doesNotContain("RestartPreventExitStatus");
  }

  @Test
  void theAccessLogReachesAStandardOutputThatIsASocket() throws IOException {
    stack.configure("gateway: {access_log: stdout}");
    try (ServerSocket journal = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      String toSocket = "exec \"$@\" >/dev/tcp/127.0.0.1/" + journal.getLocalPort();
      List<String> command = new ArrayList<>(List.of("bash", "-c", toSocket, "-"));
      command.addAll(Checkout.switchback("gateway"));
      program = Program.start(stack.dir(), command);
      program.awaitOutput("the gateway is ready");

      Http.get(stack.gateway("/logged"));

      try (Socket output = journal.accept()) {
        assertThat(
                new BufferedReader(new InputStreamReader(output.getInputStream(), UTF_8))
                    .lines()
                    .anyMatch(line -> line.matches("\\{.*\"path\":\"/logged\".*}")))
            .isTrue();
      }
    }
  }

  private static void grow(Path log, long bytes) throws IOException {
    try (RandomAccessFile file = new RandomAccessFile(log.toFile(), "rw")) {
      file.setLength(bytes);
    }
  }

  private List<Path> olderLogs() throws IOException {
    try (Stream<Path> files = Files.list(data)) {
      return files.filter(file -> file.toString().matches(".*access.log.*Z")).sorted().toList();
    }
  }

  private void requestAndAwaitItsLine(String path) {
    Http.get(stack.gateway(path));
    eventually(
        () -> assertThat(data.resolve("access.log")).content().startsWith("{").contains(path));
  }

  @Test
  void theAccessLogIsRotatedAndItsOldestFilesGo() throws IOException {
    Path log = Files.createDirectories(data).resolve("access.log");
    for (int day = 1; day <= 7; day++) {
      Files.createFile(data.resolve("access.log.2001010%dT000000.000Z".formatted(day)));
    }
    Path theirs = Files.createFile(data.resolve("access.log.1"));
    grow(log, 100 * FULL_LOG);
    start("gateway");
    requestAndAwaitItsLine("/before");

    grow(log, FULL_LOG);

    eventually(() -> assertThat(Files.size(log)).isLessThan(FULL_LOG));
    requestAndAwaitItsLine("/after");
    List<Path> older = olderLogs();
    assertThat(older).hasSize(7).first().asString().contains("20010103");
    assertThat(older.get(5)).hasSize(100 * FULL_LOG);
    assertThat(Files.readString(older.get(6)).contains("/before")).isTrue();
    assertThat(List.of(log, older.get(5), older.get(6)))
        .map(UnattendedTest::mode)
        .containsOnly("rw-------");
    assertThat(theirs).exists();
  }

  private static String mode(Path path) throws IOException {
    return PosixFilePermissions.toString(Files.getPosixFilePermissions(path));
  }

  private static void permit(Path path, String mode) throws IOException {
    Files.setPosixFilePermissions(path, PosixFilePermissions.fromString(mode));
  }

  /** What another user can read under a folder, apart from the gateway's code. */
  private List<String> readableByOthers(Path path) throws IOException {
    String name = stack.dir().relativize(path).toString();
    if (mode(path).endsWith("------") || name.matches("gateway/(lib|redis|.*\\.conf|nginx.pid)")) {
      return List.of();
    }
    if (!Files.isDirectory(path)) {
      return List.of(name);
    }
    List<String> found = new ArrayList<>();
    try (Stream<Path> inside = Files.list(path)) {
      for (Path entry : inside.toList()) {
        found.addAll(readableByOthers(entry));
      }
    }
    return found;
  }

  private void pay(String key) {
    String largeBody = "{\"note\":\"" + "x".repeat(200_000) + "\"}";
    assertThat(Http.post(stack.gateway("/payments"), largeBody, "Idempotency-Key", key).status())
        .isEqualTo(200);
  }

  @Test
  void inASharedFolderOnlyTheDataIsPrivateWhetherItIsNewOrWasLeftOpen() throws IOException {
    stack.configure("data_dir: .\nredis: ~");
    permit(stack.dir(), "rwxr-xr-x");
    permit(stack.configFile(), "rw-r--r--");
    start("up");
    pay("first");
    assertThat(readableByOthers(stack.dir())).containsOnly("switchback.yml");

    program.signal("TERM");
    program.awaitExit();
    for (String name : List.of("journal.db", "access.log", "access.log.2.gz", "run/daemon.lock")) {
      stack.dir().resolve(name).toFile().createNewFile();
      permit(stack.dir().resolve(name), "rw-r--r--");
    }
    permit(stack.dir().resolve("redis"), "rwxr-xr-x");
    start("up");
    pay("second");

    assertThat(readableByOthers(stack.dir())).containsOnly("switchback.yml");
    assertThat(mode(stack.dir())).isEqualTo("rwxr-xr-x");
  }

  @Test
  void noEmptyJournalIsMadeInThePlaceOfARescuedOne() throws IOException {
    stack.start();
    pay("rescued");
    stack.awaitPayment("rescued", "PENDING");
    stack.stopDaemon();
    Files.move(data.resolve("journal.db"), data.resolve("journal.db.rescued"));

    stack.spawnDaemon();

    eventually(() -> assertThat(data.resolve("journal.db.rescued")).doesNotExist());
    stack.awaitPayment("rescued", "PENDING");
  }

  @Test
  void unchangedFilesAreNotWrittenAgainSoAFullDiskStopsNoStart() throws IOException {
    Path rendered = stack.dir().resolve("rendered");
    List<Path> files = List.of(rendered.resolve("nginx.conf"), rendered.resolve("settings.json"));
    assertThat(stack.cli("gateway", "--render", rendered.toString()).exit()).isZero();
    for (Path file : files) {
      Files.setLastModifiedTime(file, FileTime.fromMillis(0));
    }

    assertThat(stack.cli("gateway", "--render", rendered.toString()).exit()).isZero();

    assertThat(files).map(file -> Files.getLastModifiedTime(file).toMillis()).containsOnly(0L);
  }

  @Test
  void renderingMakesTheDefaultLogPrivateButNotOneThatTheUserNames() throws IOException {
    String rendered = stack.dir().resolve("rendered").toString();
    Path log = data.resolve("access.log");
    assertThat(stack.cli("gateway", "--render", rendered).exit()).isZero();
    assertThat(mode(log)).isEqualTo("rw-------");

    permit(log, "rw-r-----");
    stack.configure("gateway: {access_log: data/access.log}");
    assertThat(stack.cli("gateway", "--render", rendered).exit()).isZero();

    assertThat(mode(log)).isEqualTo("rw-r-----");
  }
}
