package dev.switchback.harness;

import com.sun.security.auth.module.UnixSystem;
import dev.switchback.Refusal;
import dev.switchback.crypto.Digests;
import dev.switchback.files.PrivateFiles;
import dev.switchback.process.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** A real PostgreSQL, which stops with its scratch folder's other programs. */
public final class PostgresServer {
  private static final String USER = "switchback";
  private static final String DATA = "postgres/data";
  private static final String BACKUP = "postgres/backup";

  /** Debian keeps the server's programs off the PATH. */
  private static final Path DEBIAN_VERSIONS = Path.of("/usr/lib/postgresql");

  /** PostgreSQL refuses to run as root, so it then runs as nobody. */
  private static final boolean IS_ROOT = new UnixSystem().getUid() == 0;

  private final Path programs = findPrograms();
  private final int port = Ports.free();
  private final String password;
  private final Scratch scratch;
  private volatile Program server;

  public PostgresServer(Scratch scratch) throws IOException {
    this(
        scratch,
        Digests.randomHex(16),
        "initdb",
        "--pwfile postgres/password -U %s -A scram-sha-256 -E UTF8 --no-locale --no-sync"
            .formatted(USER));
  }

  /** A streaming replica, which reaches this server by way of that port. */
  public PostgresServer replicaIn(Scratch own, int primaryPort) throws IOException {
    return new PostgresServer(
        own, password, "pg_basebackup", copyOf(primaryPort) + " --write-recovery-conf");
  }

  private PostgresServer(Scratch scratch, String password, String maker, String arguments)
      throws IOException {
    this.scratch = scratch;
    this.password = password;
    Path folder = scratch.folder("postgres");
    Path passwordFile = folder.resolve("password");
    PrivateFiles.write(passwordFile, password);
    if (IS_ROOT) {
      var nobody =
          folder.getFileSystem().getUserPrincipalLookupService().lookupPrincipalByName("nobody");
      Files.setOwner(folder, nobody);
      Files.setOwner(passwordFile, nobody);
      Files.setPosixFilePermissions(scratch.path(), PosixFilePermissions.fromString("rwx--x--x"));
    }
    make(DATA, maker, arguments);
    server = launch();
  }

  private void make(String folder, String maker, String arguments) {
    Program.Result made =
        Program.run(
            scratch.path(), Map.of("PGPASSWORD", password), command(maker, folder, arguments));
    if (made.exit() != 0) {
      throw new Refusal(maker + " failed: " + made.err().strip());
    }
  }

  private static String copyOf(int port) {
    return "-h 127.0.0.1 -p %d -U %s --checkpoint fast --no-sync".formatted(port, USER);
  }

  public void backUp() {
    make(BACKUP, "pg_basebackup", copyOf(port));
  }

  /** Crashes it, and starts it from the backup. */
  public void restore() {
    kill();
    // Moved aside, since a dying backend may still write there.
    Path data = scratch.path().resolve(DATA);
    Path lost = scratch.folder("postgres/lost-" + System.nanoTime());
    Unchecked.run(() -> Files.move(data, lost.resolve("data")));
    Unchecked.run(() -> Files.move(scratch.path().resolve(BACKUP), data));
    server = launch();
    Scratch.delete(lost);
  }

  private Program launch() {
    // With any other kind of shared memory, a killed server leaves its segments in /dev/shm.
    String arguments =
        "-h 127.0.0.1 -p %d -c unix_socket_directories= -c dynamic_shared_memory_type=mmap";
    Program started =
        scratch.start("postgres", Map.of(), command("postgres", DATA, arguments.formatted(port)));
    // A replica goes on "read-only connections".
    started.awaitOutput("database system is ready to accept");
    return started;
  }

  private List<String> command(String program, String folder, String arguments) {
    List<String> command = new ArrayList<>();
    if (IS_ROOT) {
      command.addAll(List.of("setpriv", "--reuid=nobody", "--regid=nogroup", "--clear-groups"));
      command.addAll(List.of("--pdeathsig", "keep"));
    }
    command.addAll(List.of(programs.resolve(program).toString(), "-D", folder));
    command.addAll(List.of(arguments.split(" ")));
    return command;
  }

  private static Path findPrograms() throws IOException {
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
    // Not all of the programs may have a link on the PATH.
    return initdb
        .map(program -> Unchecked.get(program::toRealPath).resolveSibling(""))
        .orElseThrow(
            () -> new Refusal("the drill needs PostgreSQL; on Debian: apt-get install postgresql"));
  }

  /** With the user and the password in it. */
  public String url(String database) {
    return "jdbc:postgresql://127.0.0.1:%d/%s?user=%s&password=%s"
        .formatted(port, database, USER, password);
  }

  public int port() {
    return port;
  }

  public void kill() {
    server.close();
  }

  public void restart() {
    kill();
    server = launch();
  }
}
