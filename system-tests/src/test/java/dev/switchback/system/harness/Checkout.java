package dev.switchback.system.harness;

import com.fasterxml.jackson.databind.JsonNode;
import dev.switchback.harness.Program;
import dev.switchback.harness.Unchecked;
import dev.switchback.json.Json;
import dev.switchback.process.Programs;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.yaml.snakeyaml.Yaml;

/** The repository under test, and the jar that was built in it. */
public final class Checkout {
  // A short-lived JVM spends more on the optimising compiler than it gains.
  private static final List<String> QUICK = List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC");

  private Checkout() {}

  public static Path root() {
    return Path.of("").toAbsolutePath().getParent();
  }

  /** The services of docker-compose.yml. */
  public static JsonNode composeServices() {
    String text = Unchecked.get(() -> Files.readString(root().resolve("docker-compose.yml")));
    return Json.MAPPER.valueToTree(new Yaml().load(text)).path("services");
  }

  static Path jar() {
    return root().resolve("control-plane/target/switchback.jar");
  }

  public static List<String> switchback(String... arguments) {
    return java(ClassArchive.options(), jar(), arguments);
  }

  /** Starts an {@code up} command, whose daemon is short-lived too. */
  public static Program startUp(Path dir, List<String> command) {
    List<String> options = new ArrayList<>(QUICK);
    if (command.contains(jar().toString())) {
      // The variable is split at spaces.
      ClassArchive.options().stream().filter(one -> !one.contains(" ")).forEach(options::add);
    }
    return Program.start(
        dir, Map.of("SWITCHBACK_DAEMON_JAVA_OPTIONS", String.join(" ", options)), command);
  }

  public static List<String> java(Path jar, String... arguments) {
    return java(List.of(), jar, arguments);
  }

  static List<String> java(List<String> options, Path jar, String... arguments) {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(QUICK);
    command.addAll(options);
    command.addAll(List.of("-jar", jar.toString()));
    command.addAll(List.of(arguments));
    return command;
  }

  /** The child of {@code up} whose command line has this text. */
  public static ProcessHandle child(Program up, String commandPart) {
    return up.handle()
        .children()
        .filter(child -> Programs.title(child).contains(commandPart))
        .findFirst()
        .orElseThrow();
  }
}
