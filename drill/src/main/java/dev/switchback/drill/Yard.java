package dev.switchback.drill;

import dev.switchback.Refusal;
import dev.switchback.config.Address;
import dev.switchback.files.Resources;
import dev.switchback.launch.Listening;
import dev.switchback.launch.Waiting;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/** The drill's folder, ports and processes. Nothing that it starts outlives it. */
final class Yard implements AutoCloseable {
  private static final Duration TIME_TO_START = Duration.ofSeconds(90);

  /** A daemon that is killed every minute gains from the optimising compiler only in its RSA. */
  private static final String COMPILER_FILE = "compiler.json";

  private static final String DAEMON_OPTIONS =
      "-Xms128m -Xmx256m -XX:+ExitOnOutOfMemoryError -XX:+UseSerialGC -XX:+UnlockDiagnosticVMOptions"
          + " -XX:-DisplayVMOutput -XX:CompilerDirectivesFile="
          + COMPILER_FILE;

  private final Path folder;
  private final Set<Integer> ports = new HashSet<>();
  private final Random random = new Random();
  private final List<Process> started = new CopyOnWriteArrayList<>();
  // The kernel ties a child to the thread that forked it, so one thread forks all.
  private final ExecutorService forker = Executors.newSingleThreadExecutor();
  private final Thread onExit = new Thread(this::killAll);

  /** A program that can be killed, and started again with its files and its log. */
  final class Server {
    private final String name;
    private final List<String> command;
    private volatile Process process;

    private Server(String name, List<String> command) {
      this.name = name;
      this.command = command;
      process = fork(name, command);
    }

    ProcessHandle handle() {
      return process.toHandle();
    }

    void kill() {
      killTree(process);
    }

    void restart() {
      process = fork(name, command);
    }

    void await(String what, BooleanSupplier condition) {
      if (!Waiting.until(TIME_TO_START, () -> !process.isAlive() || condition.getAsBoolean())
          || !process.isAlive()) {
        throw new Refusal("%s did not %s; see %s".formatted(name, what, log(name)));
      }
    }
  }

  Yard(Path folder) throws IOException {
    this.folder = folder;
    Files.writeString(folder.resolve(COMPILER_FILE), Resources.text("drill/" + COMPILER_FILE));
    Runtime.getRuntime().addShutdownHook(onExit);
  }

  Path folder(String name) throws IOException {
    return Files.createDirectories(folder.resolve(name));
  }

  /** Below the kernel's ephemeral range, where no client can take a port during a restart. */
  synchronized int freePort() {
    return random
        .ints(1000, 4000, 9000)
        .filter(
            port -> ports.add(port) && Listening.whyTaken(new Address("127.0.0.1", port)).isEmpty())
        .findFirst()
        .orElseThrow(() -> new Refusal("no loopback port is free"));
  }

  /** {@code privileges} are options of {@code setpriv}. */
  Server start(String name, List<String> privileges, List<String> command) {
    List<String> whole = new ArrayList<>(List.of("setpriv", "--pdeathsig", "KILL"));
    whole.addAll(privileges);
    whole.addAll(command);
    return new Server(name, whole);
  }

  private Process fork(String name, List<String> command) {
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(ProcessBuilder.Redirect.appendTo(log(name).toFile()));
    builder.environment().put("SWITCHBACK_DAEMON_JAVA_OPTIONS", DAEMON_OPTIONS);
    Supplier<Process> start =
        () -> {
          try {
            return builder.start();
          } catch (IOException e) {
            throw new UncheckedIOException(e);
          }
        };
    Process process = CompletableFuture.supplyAsync(start, forker).join();
    started.add(process);
    return process;
  }

  private Path log(String name) {
    return folder.resolve(name + ".log");
  }

  private static void killTree(Process process) {
    List<ProcessHandle> descendants = process.descendants().toList();
    process.destroyForcibly();
    descendants.forEach(ProcessHandle::destroyForcibly);
    process.onExit().join();
  }

  private void killAll() {
    started.stream().filter(Process::isAlive).forEach(Yard::killTree);
  }

  @Override
  public void close() {
    killAll();
    forker.shutdown();
    Runtime.getRuntime().removeShutdownHook(onExit);
  }
}
