package dev.switchback.harness;

import static dev.switchback.system.harness.Eventually.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.switchback.json.Json;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;

/** A real process, stopped by its pid together with its descendants. */
public final class Program implements AutoCloseable {
  private static final long PATIENCE_SECONDS = 90;
  private static final Set<Program> RUNNING = ConcurrentHashMap.newKeySet();

  static {
    Runtime.getRuntime().addShutdownHook(new Thread(() -> RUNNING.forEach(Program::killAll)));
  }

  public record Result(int exit, String out, String err) {
    public JsonNode json() {
      assertThat(out).as("the output of %s", this).isNotBlank();
      return Json.tree(out);
    }
  }

  private final Process process;
  private final Path log;

  private Program(ProcessBuilder builder) {
    log = Unchecked.get(() -> Files.createTempFile("switchback-program", ".log"));
    log.toFile().deleteOnExit();
    process = Unchecked.get(() -> builder.redirectOutput(log.toFile()).start());
    RUNNING.add(this);
  }

  public static Program start(Path dir, List<String> command) {
    return start(dir, Map.of(), command);
  }

  public static Program start(Path dir, Map<String, String> environment, List<String> command) {
    return new Program(builder(dir, environment, command).redirectErrorStream(true));
  }

  public static Result run(Path dir, List<String> command) {
    return run(dir, Map.of(), command);
  }

  public static Result run(Path dir, Map<String, String> environment, List<String> command) {
    try (Scratch scratch = Scratch.create()) {
      Path err = scratch.path().resolve("err");
      try (Program program =
          new Program(builder(dir, environment, command).redirectError(err.toFile()))) {
        return new Result(program.awaitExit(), program.output(), text(err));
      }
    }
  }

  public static Path repository() {
    return Path.of("").toAbsolutePath().getParent();
  }

  public static List<String> switchback(String... arguments) {
    return jar("control-plane/target/switchback.jar", arguments);
  }

  public static List<String> sandbox(String... arguments) {
    return jar("sandbox/target/switchback-sandbox.jar", arguments);
  }

  private static List<String> jar(String jar, String... arguments) {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    // A short-lived JVM spends more on the optimising compiler than it gains.
    command.addAll(List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"));
    command.addAll(List.of("-jar", repository().resolve(jar).toString()));
    command.addAll(List.of(arguments));
    return command;
  }

  private static ProcessBuilder builder(
      Path dir, Map<String, String> environment, List<String> command) {
    ProcessBuilder builder = new ProcessBuilder(command).directory(dir.toFile());
    builder.environment().putAll(environment);
    return builder;
  }

  private static String text(Path file) {
    return new String(Unchecked.get(() -> Files.readAllBytes(file)), UTF_8);
  }

  public long pid() {
    return process.pid();
  }

  public ProcessHandle handle() {
    return process.toHandle();
  }

  public boolean isAlive() {
    return process.isAlive();
  }

  public String output() {
    return text(log);
  }

  public void awaitOutput(String text) {
    awaitWhileAlive(() -> assertThat(output()).contains(text));
  }

  /** Waits for the assertion, but fails at once, with the output, if the process ends first. */
  public void awaitWhileAlive(Unchecked.Action assertion) {
    eventually(
        Eventually.PATIENCE.multipliedBy(2),
        () -> {
          if (isAlive()) {
            assertion.run();
          }
        });
    if (!isAlive()) {
      try {
        assertion.run();
      } catch (Exception | AssertionError e) {
        throw new AssertionError("the process ended early:\n" + output(), e);
      }
    }
  }

  public void signal(String name) {
    signal(pid(), name);
  }

  public static void signal(long pid, String name) {
    Unchecked.run(
        () -> new ProcessBuilder("kill", "-" + name, Long.toString(pid)).start().waitFor());
  }

  /** {@code kill -9} of this process alone. */
  public void kill() {
    process.destroyForcibly();
    awaitExit();
  }

  public int awaitExit() {
    if (!Unchecked.get(() -> process.waitFor(PATIENCE_SECONDS, TimeUnit.SECONDS))) {
      throw new AssertionError("the process did not end:\n" + output());
    }
    return process.exitValue();
  }

  private void killAll() {
    List<ProcessHandle> descendants = process.descendants().toList();
    process.destroyForcibly();
    descendants.forEach(ProcessHandle::destroyForcibly);
  }

  @Override
  public void close() {
    if (isAlive()) {
      killAll();
      awaitExit();
    }
    RUNNING.remove(this);
  }
}
