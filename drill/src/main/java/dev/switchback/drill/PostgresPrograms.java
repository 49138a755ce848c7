package dev.switchback.drill;

import dev.switchback.Refusal;
import dev.switchback.launch.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.Optional;
import java.util.stream.Stream;

/** Finds PostgreSQL's server programs, which Debian keeps off the PATH. */
public final class PostgresPrograms {
  private static final Path DEBIAN_VERSIONS = Path.of("/usr/lib/postgresql");

  private PostgresPrograms() {}

  public static Path folder() throws IOException {
    Optional<Path> initdb = Programs.find("initdb");
    if (initdb.isEmpty() && Files.isDirectory(DEBIAN_VERSIONS)) {
      try (Stream<Path> versions = Files.list(DEBIAN_VERSIONS)) {
        initdb =
            versions
                .map(version -> version.resolve("bin/initdb"))
                .filter(Files::isExecutable)
                .max(Comparator.naturalOrder());
      }
    }
    return initdb
        .map(program -> program.resolveSibling(""))
        .orElseThrow(
            () -> new Refusal("the drill needs PostgreSQL; on Debian: apt-get install postgresql"));
  }
}
