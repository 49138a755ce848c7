package dev.switchback.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.switchback.Refusal;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** Finds and runs the programs that Switchback is built on. */
public final class Programs {
  public record Ended(int exitCode, String output) {}

  private Programs() {}

  /** The first of these names on the PATH, or in /usr/sbin, which only root's PATH has. */
  public static Optional<Path> find(String... names) {
    String folders = Objects.requireNonNullElse(System.getenv("PATH"), "/usr/bin") + ":/usr/sbin";
    return Stream.of(names)
        .flatMap(name -> Stream.of(folders.split(":")).map(folder -> Path.of(folder).resolve(name)))
        .filter(file -> Files.isRegularFile(file) && Files.isExecutable(file))
        .findFirst();
  }

  /** The launcher of the JVM that runs this. */
  public static String java() {
    return Path.of(System.getProperty("java.home"), "bin", "java").toString();
  }

  /** The command line as the process has rewritten it; empty once it has exited. */
  public static String title(ProcessHandle process) {
    try {
      return Files.readString(Path.of("/proc/" + process.pid() + "/cmdline")).replace('\0', ' ');
    } catch (IOException hasExited) {
      return "";
    }
  }

  /** A negative pid names a process group. The JDK sends only TERM and KILL. */
  public static void signal(String signal, long pid) {
    run(List.of("sh", "-c", "kill -s \"$0\" -- \"$1\"", signal, Long.toString(pid)));
  }

  public static Ended run(List<String> command) {
    try {
      Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
      String output = new String(process.getInputStream().readAllBytes(), UTF_8);
      return new Ended(process.onExit().join().exitValue(), output.strip());
    } catch (IOException e) {
      throw new Refusal("cannot run " + command.get(0) + ": " + e.getMessage(), e);
    }
  }
}
