package dev.switchback.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.switchback.Background;
import dev.switchback.Refusal;
import dev.switchback.json.Json;
import dev.switchback.process.Programs;
import dev.switchback.process.Waiting;
import java.io.FileInputStream;
import java.io.InputStream;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/** A real process, stopped by its pid together with its descendants. None outlives this JVM. */
public final class Program implements AutoCloseable {
  private static final Duration TIMEOUT = Duration.ofSeconds(90);
  private static final Set<Program> RUNNING = ConcurrentHashMap.newKeySet();

  // The kernel ties a child to the thread that forked it, so one lasting thread forks all.
  private static final ExecutorService FORKER =
      Executors.newSingleThreadExecutor(Background.threads("forker"));

  static {
    Runtime.getRuntime().addShutdownHook(new Thread(() -> RUNNING.forEach(Program::killAll)));
  }

  public record Result(int exit, String out, String err) {
    public JsonNode json() {
      if (out.isBlank()) {
        throw new IllegalStateException("no output: " + this);
      }
      return Json.tree(out);
    }
  }

  private final String name;
  private final Path log;
  private final long logStart;
  private final Process process;

  private Program(String name, Path log, ProcessBuilder builder) {
    this.name = name;
    this.log = log;
    logStart = log.toFile().length();
    builder.redirectOutput(Redirect.appendTo(log.toFile()));
    process = Unchecked.get(() -> FORKER.submit(builder::start).get());
    RUNNING.add(this);
  }

  public static Program start(Path dir, List<String> command) {
    return start(dir, Map.of(), command);
  }

  public static Program start(Path dir, Map<String, String> environment, List<String> command) {
    return start(command.get(0), temporaryFile(), dir, environment, command);
  }

  static Program start(
      String name, Path log, Path dir, Map<String, String> environment, List<String> command) {
    return new Program(name, log, builder(dir, environment, command).redirectErrorStream(true));
  }

  public static Result run(Path dir, List<String> command) {
    return run(dir, Map.of(), command);
  }

  public static Result run(Path dir, Map<String, String> environment, List<String> command) {
    Path err = temporaryFile();
    ProcessBuilder builder = builder(dir, environment, command).redirectError(err.toFile());
    try (Program program = new Program(command.get(0), temporaryFile(), builder)) {
      return new Result(program.awaitExit(), program.output(), text(err, 0));
    }
  }

  private static ProcessBuilder builder(
      Path dir, Map<String, String> environment, List<String> command) {
    List<String> tied = new ArrayList<>(List.of("setpriv", "--pdeathsig", "KILL"));
    tied.addAll(command);
    ProcessBuilder builder = new ProcessBuilder(tied).directory(dir.toFile());
    builder.environment().putAll(environment);
    return builder;
  }

  private static Path temporaryFile() {
    Path file = Unchecked.get(() -> Files.createTempFile("switchback-program", ".log"));
    file.toFile().deleteOnExit();
    return file;
  }

  private static String text(Path file, long from) {
    return Unchecked.get(
        () -> {
          try (InputStream in = new FileInputStream(file.toFile())) {
            in.skipNBytes(from);
            return new String(in.readAllBytes(), UTF_8);
          }
        });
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
    return text(log, logStart);
  }

  public void awaitOutput(String text) {
    await("print \"" + text + "\"", () -> output().contains(text));
  }

  /** Waits for the condition, but fails at once if the process ends first. */
  public void await(String what, BooleanSupplier condition) {
    if (!Waiting.until(TIMEOUT, () -> !isAlive() || condition.getAsBoolean())
        || !(isAlive() || condition.getAsBoolean())) {
      throw failureTo(what);
    }
  }

  /** The drill prints the message alone. A test prints the cause too, as its logs are deleted. */
  private Refusal failureTo(String what) {
    return new Refusal(
        "%s did not %s; see %s".formatted(name, what, log), new IllegalStateException(output()));
  }

  public void signal(String signal) {
    Programs.signal(signal, pid());
  }

  /** {@code kill -9} of this process alone. */
  public void kill() {
    process.destroyForcibly();
    awaitExit();
  }

  public int awaitExit() {
    if (!Unchecked.get(() -> process.waitFor(TIMEOUT.toSeconds(), TimeUnit.SECONDS))) {
      throw failureTo("end");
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
      process.onExit().join();
    }
    RUNNING.remove(this);
  }
}
