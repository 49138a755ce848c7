package dev.switchback.system.upgrade;

import static dev.switchback.system.harness.Eventually.eventually;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.switchback.harness.Program;
import dev.switchback.harness.Scratch;
import dev.switchback.system.harness.Checkout;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.List;

/** The release that stored payments in format 1, built from its commit. */
public final class Release {
  /** On a new machine Maven first downloads what that commit needs. */
  static final int BUILD_MINUTES = 15;

  private static final String COMMIT = "6b69146";
  private static final Path FOLDER = Checkout.root().resolve("system-tests/target/releases");
  private static final Path JAR = FOLDER.resolve(COMMIT + ".jar");

  private Release() {}

  /** Builds it if need be. */
  public static Path jar() throws IOException {
    build();
    return JAR;
  }

  static List<String> switchback(String... arguments) {
    return Checkout.java(JAR, arguments);
  }

  /** Tests run in several JVMs, of which one builds while the others wait. */
  static void build() throws IOException {
    Files.createDirectories(FOLDER);
    try (FileChannel turn = FileChannel.open(FOLDER.resolve("lock"), CREATE, WRITE)) {
      turn.lock();
      if (!Files.exists(JAR)) {
        try (Scratch scratch = Scratch.create()) {
          buildIn(scratch.path());
        }
      }
    }
  }

  private static void buildIn(Path dir) throws IOException {
    String archive = dir.resolve("source.tar").toString();
    run(Checkout.root(), "git", "archive", "--output", archive, COMMIT);
    run(dir, "tar", "-xf", archive);
    run(dir, "mvn", "-B", "-q", "-Dmaven.test.skip", "-pl", "control-plane", "-am", "package");
    Path whole = FOLDER.resolve("next.jar");
    Files.copy(
        dir.resolve("control-plane/target/switchback.jar"),
        whole,
        StandardCopyOption.REPLACE_EXISTING);
    Files.move(whole, JAR, StandardCopyOption.ATOMIC_MOVE);
  }

  private static void run(Path dir, String... command) {
    try (Program program = Program.start(dir, List.of(command))) {
      eventually(Duration.ofMinutes(BUILD_MINUTES), () -> assertThat(program.isAlive()).isFalse());
      assertThat(program.awaitExit())
          .as("building %s, which a shallow clone lacks: %s", COMMIT, program.output())
          .isZero();
    }
  }
}
