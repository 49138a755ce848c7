package dev.switchback.system.harness;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.switchback.Background;
import dev.switchback.harness.Program;
import dev.switchback.harness.Unchecked;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * A class-data archive of the jar, since loading classes is much of what a short-lived JVM does.
 * One of the tests' JVMs makes it in the background, and none waits for it. Benchmarks go without.
 */
final class ClassArchive {
  private static final boolean IS_WANTED = Boolean.getBoolean("test.class.archive");
  private static final Path FOLDER = Checkout.root().resolve("system-tests/target/class-archive");

  /** An archive fits one Java and one jar. */
  private static final Path FILE =
      FOLDER.resolve(Runtime.version() + "-" + Checkout.jar().toFile().lastModified() + ".jsa");

  private static final AtomicBoolean IS_ORDERED = new AtomicBoolean();

  private ClassArchive() {}

  static List<String> options() {
    if (!IS_WANTED) {
      return List.of();
    }
    if (Files.exists(FILE)) {
      return List.of("-XX:SharedArchiveFile=" + FILE);
    }
    if (!IS_ORDERED.getAndSet(true)) {
      Background.start("class archive", () -> Unchecked.run(ClassArchive::makeUnlessAnotherDoes));
    }
    return List.of();
  }

  private static void makeUnlessAnotherDoes() throws IOException {
    Files.createDirectories(FOLDER);
    try (FileChannel turn = FileChannel.open(FOLDER.resolve("lock"), CREATE, WRITE)) {
      if (turn.tryLock() != null && !Files.exists(FILE)) {
        removeOlderArchives();
        listClassesOfADaemon();
        List<String> options =
            List.of(
                "-Xshare:dump", "-XX:SharedClassListFile=classes", "-XX:SharedArchiveFile=draft");
        Program.Result dump = Program.run(FOLDER, Checkout.java(options, Checkout.jar()));
        assertThat(dump.exit()).as("%s", dump).isZero();
        Files.move(FOLDER.resolve("draft"), FILE, ATOMIC_MOVE);
      }
    }
  }

  private static void removeOlderArchives() throws IOException {
    try (DirectoryStream<Path> archives = Files.newDirectoryStream(FOLDER, "*.jsa")) {
      for (Path archive : archives) {
        Files.delete(archive);
      }
    }
  }

  private static void listClassesOfADaemon() {
    List<String> options = List.of("-XX:DumpLoadedClassList=" + FOLDER.resolve("classes"));
    try (Stack stack = Stack.create()) {
      Program daemon = stack.spawnDaemon(Checkout.java(options, Checkout.jar(), "daemon"));
      stack.api("GET", "/v1/status", null);
      stack.payment("any");
      daemon.signal("TERM");
      daemon.awaitExit();
    }
  }
}
