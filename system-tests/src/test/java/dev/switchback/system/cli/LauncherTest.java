package dev.switchback.system.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.switchback.harness.Program;
import dev.switchback.system.harness.Launcher;
import dev.switchback.system.harness.Stack;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The packages' command, and its class-data archive. */
@Tag("slow")
class LauncherTest {
  private static final String FROM_ARCHIVE = "source: shared objects file";

  @AutoClose private final Stack stack = Stack.create();
  private Launcher launcher;

  @BeforeEach
  void install() throws IOException {
    launcher = Launcher.install(stack.dir().resolve("a prefix"));
  }

  private Program.Result status() {
    return Program.run(stack.dir(), launcher.environment(), launcher.command("status"));
  }

  private void assertPrintsOnlyTheStatus() {
    Program.Result result = status();
    assertThat(result.exit()).as(result.err()).isZero();
    assertThat(result.err()).isEmpty();
    assertThat(result.out()).startsWith("No gateway reports").doesNotContain("[warning]");
  }

  private List<String> loadingsOfTheCommand() {
    Map<String, String> environment = new HashMap<>(launcher.environment());
    environment.put("_JAVA_OPTIONS", "-Xlog:class+load");
    return Program.run(stack.dir(), environment, launcher.command("status"))
        .out()
        .lines()
        .filter(line -> line.contains("cli.StatusCommand "))
        .toList();
  }

  @Test
  void theFirstStatusLeavesAnArchiveForTheNextAndSoDoesTheFirstAfterAnUpgrade() throws IOException {
    // Java 17 archives no class of a jar whose path has a space.
    launcher = Launcher.install(stack.dir().resolve("prefix"));
    assertPrintsOnlyTheStatus();
    launcher.awaitArchives(1);
    assertPrintsOnlyTheStatus();
    assertThat(loadingsOfTheCommand()).singleElement().asString().endsWith(FROM_ARCHIVE);

    Files.setLastModifiedTime(launcher.jar(), FileTime.fromMillis(86_400_000));

    assertPrintsOnlyTheStatus();
    launcher.awaitArchives(2);
    assertThat(loadingsOfTheCommand()).singleElement().asString().endsWith(FROM_ARCHIVE);
  }

  @Test
  void aStatusThatFailsKeepsItsExitCodeAndLeavesNoArchive() {
    stack.redis().kill();

    assertThat(status().exit()).isEqualTo(1);

    launcher.awaitArchives(0);
  }

  @Test
  void itRunsWithNoCacheWhereEveryPlaceForOneIsALinkToElsewhere() throws IOException {
    Path elsewhere = Files.createDirectory(stack.dir().resolve("elsewhere"));
    Object uid = Files.getAttribute(elsewhere, "unix:uid");
    Files.createDirectories(launcher.cache().getParent());
    Files.createSymbolicLink(launcher.cache(), elsewhere);
    Files.createSymbolicLink(launcher.prefix().resolve("switchback-cache-" + uid), elsewhere);

    assertPrintsOnlyTheStatus();

    assertThat(elsewhere).isEmptyDirectory();
  }
}
