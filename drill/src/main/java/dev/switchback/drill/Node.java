package dev.switchback.drill;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.switchback.config.Address;
import dev.switchback.config.Config;
import dev.switchback.config.ConfigSource;
import dev.switchback.files.PrivateFiles;
import dev.switchback.json.Json;
import dev.switchback.launch.Control;
import dev.switchback.launch.Listening;
import dev.switchback.launch.Programs;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** One {@code switchback up}: a gateway and a daemon, which it restarts when they are killed. */
final class Node {
  private final Address gateway;
  private final Address admin;
  private final Path file;
  private final Yard.Server up;

  Node(Yard yard, String name, Class<?> mainClass, ObjectNode shared, int gatewayPort)
      throws IOException {
    gateway = new Address("127.0.0.1", gatewayPort);
    admin = new Address("127.0.0.1", yard.freePort());
    ObjectNode settings = shared.deepCopy();
    settings.withObjectProperty("gateway").put("listen", gateway.toString());
    settings.withObjectProperty("admin").put("listen", admin.toString());
    file = yard.folder(name).resolve("switchback.yml");
    PrivateFiles.write(file, Json.pretty(settings));
    String classPath =
        Stream.of(System.getProperty("java.class.path").split(":", -1))
            .map(entry -> Path.of(entry).toAbsolutePath().toString())
            .collect(Collectors.joining(":"));
    up =
        yard.start(
            name,
            List.of(),
            List.of(
                Programs.java(),
                "-XX:TieredStopAtLevel=1",
                "-cp",
                classPath,
                mainClass.getName(),
                "up",
                "-c",
                file.toString()));
  }

  void awaitReady() {
    up.await(
        "become ready",
        () -> isDaemonReady() && Listening.answer(gateway, "/_switchback/ready").isPresent());
  }

  boolean isDaemonReady() {
    return Listening.answer(admin, "/readyz").isPresent();
  }

  String gatewayUrl() {
    return "http://" + gateway;
  }

  String adminUrl() {
    return "http://" + admin;
  }

  boolean leads() {
    return Listening.answer(admin, "/metrics")
        .filter(metrics -> metrics.contains("\nswitchback_leader 1"))
        .isPresent();
  }

  Config config() {
    return Config.load(file);
  }

  Optional<ProcessHandle> daemon() {
    return up.handle()
        .children()
        .filter(child -> Programs.title(child).contains("--supervised"))
        .findFirst();
  }

  List<ProcessHandle> workers() {
    return up.handle()
        .descendants()
        .filter(one -> Programs.title(one).strip().equals("nginx: worker process"))
        .toList();
  }

  void reload() {
    Control.reload(config().dataDir(), ConfigSource.read(file));
  }
}
