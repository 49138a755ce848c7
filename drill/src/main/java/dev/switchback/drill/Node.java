package dev.switchback.drill;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.switchback.Refusal;
import dev.switchback.cli.Main;
import dev.switchback.config.Address;
import dev.switchback.daemon.Config;
import dev.switchback.files.PrivateFiles;
import dev.switchback.files.Resources;
import dev.switchback.harness.Ports;
import dev.switchback.harness.Program;
import dev.switchback.harness.Scratch;
import dev.switchback.harness.Unchecked;
import dev.switchback.json.Json;
import dev.switchback.process.Listening;
import dev.switchback.process.Programs;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Help.Ansi;

/** One {@code switchback up}: a gateway and a daemon, which it restarts when they are killed. */
final class Node {
  /** A daemon that is killed every minute gains from profiling and optimising only in its RSA. */
  private static final String COMPILER_FILE = "/compiler.json";

  private static final String DAEMON_OPTIONS =
      "-Xms128m -Xmx256m -XX:+ExitOnOutOfMemoryError -XX:+UseSerialGC -XX:+UnlockDiagnosticVMOptions"
          + " -XX:-C1ProfileCalls -XX:-C1ProfileVirtualCalls -XX:-C1ProfileInlinedCalls"
          + " -XX:-C1ProfileBranches -XX:-C1ProfileCheckcasts"
          + " -XX:-DisplayVMOutput -XX:CompilerDirectivesFile=";

  private final Scratch scratch;
  private final String name;
  private final Address gateway;
  private final Address admin;
  private final ObjectNode settings;
  private final Path file;
  private volatile Program up;

  /** With a {@code release}, it runs that jar until it is upgraded. */
  Node(Scratch scratch, String name, ObjectNode shared, int gatewayPort, @Nullable Path release)
      throws IOException {
    this.scratch = scratch;
    this.name = name;
    gateway = new Address("127.0.0.1", gatewayPort);
    admin = new Address("127.0.0.1", Ports.free());
    settings = shared.deepCopy().put("data_dir", scratch.folder(name).resolve("data").toString());
    settings.withObjectProperty("gateway").put("listen", gateway.toString());
    settings.withObjectProperty("admin").put("listen", admin.toString());
    file = scratch.folder(Drill.SANDBOX_FOLDER).resolve(name + ".yml");
    Files.writeString(
        scratch.path().resolve(name + COMPILER_FILE),
        Resources.text(Node.class, "drill" + COMPILER_FILE));
    write(release == null ? settings : withoutRefunds());
    up = release == null ? startThisVersion() : start("-jar", release.toAbsolutePath().toString());
  }

  /** The release knows no refund route, and no statement's column for refunds. */
  private ObjectNode withoutRefunds() {
    ObjectNode older = settings.deepCopy().without("refunds");
    older
        .withArrayProperty("routes")
        .removeIf(route -> route.path("action").asText().equals("refund"));
    older.withObject("/channels/bank/statement/columns").remove("refund");
    return older;
  }

  private void write(ObjectNode configuration) {
    Unchecked.run(() -> PrivateFiles.write(file, Json.pretty(configuration)));
  }

  private Program startThisVersion() {
    String classPath =
        Stream.of(System.getProperty("java.class.path").split(":", -1))
            .map(entry -> Path.of(entry).toAbsolutePath().toString())
            .collect(Collectors.joining(":"));
    return start("-cp", classPath, Main.class.getName());
  }

  private Program start(String... program) {
    List<String> command = new ArrayList<>(List.of(Programs.java(), "-XX:TieredStopAtLevel=1"));
    command.addAll(List.of(program));
    command.addAll(List.of("up", "-c", file.toString()));
    return scratch.start(
        name,
        Map.of("SWITCHBACK_DAEMON_JAVA_OPTIONS", DAEMON_OPTIONS + name + COMPILER_FILE),
        command);
  }

  void upgrade() {
    up.signal("TERM");
    up.awaitExit();
    up = startThisVersion();
    awaitReady();
  }

  void reconfigure() {
    write(settings);
    reload();
  }

  void awaitReady() {
    up.await(
        "become ready",
        () -> isDaemonReady() && Listening.answer(gateway, "/_switchback/ready").isPresent());
  }

  boolean isDaemonReady() {
    return Listening.answer(admin, "/readyz").isPresent();
  }

  String gatewayUrl() {
    return "http://" + gateway;
  }

  String adminUrl() {
    return "http://" + admin;
  }

  boolean leads() {
    return flag("switchback_leader").orElse(false);
  }

  /** Empty while the daemon does not answer. */
  Optional<Boolean> flag(String metric) {
    return Listening.answer(admin, "/metrics").map(all -> all.contains("\n" + metric + " 1"));
  }

  Config config() {
    return Config.load(file);
  }

  Optional<ProcessHandle> daemon() {
    return up.handle()
        .children()
        .filter(child -> Programs.title(child).contains("--supervised"))
        .findFirst();
  }

  List<ProcessHandle> workers() {
    return up.handle()
        .descendants()
        .filter(one -> Programs.title(one).strip().equals("nginx: worker process"))
        .toList();
  }

  void reload() {
    StringWriter output = new StringWriter();
    PrintWriter printer = new PrintWriter(output);
    if (Main.run(printer, printer, Ansi.OFF, "reload", "-c", file.toString()) != 0) {
      throw new Refusal("a reload failed: " + output.toString().strip());
    }
  }
}
