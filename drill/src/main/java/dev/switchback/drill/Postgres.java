package dev.switchback.drill;

import com.sun.security.auth.module.UnixSystem;
import dev.switchback.Refusal;
import dev.switchback.crypto.Digests;
import dev.switchback.files.PrivateFiles;
import dev.switchback.launch.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** A PostgreSQL of the drill's own. */
final class Postgres {

  private final String password = Digests.randomHex(16);
  private final String url;
  private final Yard.Server server;

  Postgres(Yard yard) throws IOException {
    Path programs = PostgresPrograms.folder();
    Path folder = yard.folder("postgres");
    Path passwordFile = folder.resolve("password");
    PrivateFiles.write(passwordFile, password);
    List<String> privileges = List.of();
    // It refuses to run as root.
    if (new UnixSystem().getUid() == 0) {
      privileges = List.of("--reuid=nobody", "--regid=nogroup", "--clear-groups");
      var nobody =
          folder.getFileSystem().getUserPrincipalLookupService().lookupPrincipalByName("nobody");
      Files.setOwner(folder, nobody);
      Files.setOwner(passwordFile, nobody);
    }
    String data = folder.resolve("data").toString();
    List<String> init = new ArrayList<>(List.of("setpriv", "--no-new-privs"));
    init.addAll(privileges);
    init.addAll(List.of(programs + "/initdb", "-D", data, "--pwfile", passwordFile.toString()));
    init.addAll(
        List.of("-U", "drill", "-A", "scram-sha-256", "-E", "UTF8", "--no-locale", "--no-sync"));
    Programs.Ended made = Programs.run(init);
    if (made.exitCode() != 0) {
      throw new Refusal("initdb failed: " + made.output());
    }
    int port = yard.freePort();
    url = "jdbc:postgresql://127.0.0.1:%d/postgres".formatted(port);
    List<String> command = new ArrayList<>(List.of(programs + "/postgres", "-D", data));
    command.addAll(List.of("-h", "127.0.0.1", "-p", "" + port, "-k", ""));
    // Otherwise a killed server leaves its segments in /dev/shm.
    command.addAll(List.of("-c", "dynamic_shared_memory_type=mmap"));
    server = yard.start("postgres", privileges, command);
  }

  Map<String, Object> settings() {
    return Map.of("url", url, "user", "drill", "password", password);
  }

  Yard.Server server() {
    return server;
  }
}
