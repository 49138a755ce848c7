package dev.switchback.system.harness;

import static dev.switchback.system.harness.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.switchback.process.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The packages' command, installed under a prefix that is also its user's home. */
public record Launcher(Path prefix) {
  public static Launcher install(Path prefix) throws IOException {
    Launcher launcher = new Launcher(prefix);
    Files.createDirectories(launcher.jar().getParent());
    Files.copy(Checkout.root().resolve("control-plane/target/switchback.jar"), launcher.jar());
    Files.copy(
        Checkout.root().resolve("packaging/src/switchback"),
        Files.createDirectories(prefix.resolve("bin")).resolve("switchback"));
    launcher.keepNormalPriority();
    return launcher;
  }

  /** At a low priority, the archive would get no processor while other tests keep all busy. */
  private void keepNormalPriority() throws IOException {
    Path nice = prefix.resolve("bin/nice");
    Files.writeString(
        nice, "#!/bin/sh\nexec '%s' -n 0 \"$@\"\n".formatted(Programs.find("nice").orElseThrow()));
    Files.setPosixFilePermissions(nice, PosixFilePermissions.fromString("rwxr-xr-x"));
  }

  public Path jar() {
    return prefix.resolve("share/switchback/switchback.jar");
  }

  public List<String> command(String name) {
    return List.of("sh", prefix.resolve("bin/switchback").toString(), name);
  }

  public Map<String, String> environment() {
    return Map.ofEntries(
        Map.entry("HOME", prefix.toString()),
        Map.entry("XDG_CACHE_HOME", ""),
        Map.entry("TMPDIR", prefix.toString()),
        Map.entry("PATH", prefix.resolve("bin") + ":" + System.getenv("PATH")));
  }

  public Path cache() {
    return prefix.resolve(".cache/switchback");
  }

  /** Waits until the work in the background has ended, and has left this many. */
  public void awaitArchives(int count) {
    eventually(
        Eventually.PATIENCE.multipliedBy(3),
        () -> {
          try (Stream<Path> files = Files.list(cache())) {
            assertThat(files.map(Path::toString)).hasSize(count).allMatch(f -> f.endsWith(".jsa"));
          }
        });
  }
}
