package dev.switchback.nginx;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.SerializationFeature;
import dev.switchback.crypto.Digests;
import dev.switchback.files.FileProblems;
import dev.switchback.files.PrivateFiles;
import dev.switchback.files.Resources;
import dev.switchback.json.Json;
import dev.switchback.redis.Script;
import dev.switchback.routing.config.OutcomeRule;
import dev.switchback.routing.config.RouteConfig;
import dev.switchback.routing.config.Topology;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Writes everything that nginx needs in order to be the gateway. */
public final class GatewayFiles {
  private static final Path SHARED_ROOTS = Path.of("/var/cache/switchback-roots");

  private GatewayFiles() {}

  /** Returns the id that {@code /_switchback/ready} shows once nginx runs these files. */
  public static String render(GatewaySetup config, Path folder) {
    Path dir = folder.toAbsolutePath().normalize();
    makeFolder(dir);
    makeStateFolder(config.stateDir());
    AccessLog.of(config).map(AccessLog::file).ifPresent(PrivateFiles::create);
    Map<String, String> files = new TreeMap<>(lua());
    String roots = TrustedRoots.pem(config);
    files.putAll(
        new NginxConf(config, dir, roots.isEmpty() ? null : writeRoots(roots, dir)).files());
    Map<String, Object> settings = settings(config, dir);
    String id = Digests.sha256Hex(files + sortedJson(settings)).substring(0, 16);
    settings.put("config_id", id);

    removeOtherLua(dir, files.keySet());
    files.forEach((name, text) -> write(dir.resolve(name), text));
    Path settingsFile = dir.resolve("settings.json");
    if (!PrivateFiles.holds(settingsFile, sortedJson(settings))) {
      PrivateFiles.write(settingsFile, sortedJson(settings));
    }
    PrivateFiles.restrict(settingsFile);
    return id;
  }

  /** A module of an earlier version could hide one of this version. */
  private static void removeOtherLua(Path dir, Set<String> names) {
    Path modules = dir.resolve("lib/switchback");
    makeFolder(modules);
    try (Stream<Path> files = Files.walk(modules)) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        if (!names.contains(dir.relativize(file).toString())) {
          Files.delete(file);
        }
      }
    } catch (IOException e) {
      throw FileProblems.refusal(modules, e);
    }
  }

  /** Each worker reads this file again as it starts, and dies if it may not. */
  private static Path writeRoots(String roots, Path dir) {
    Path folder = NginxConf.workersCanEnter(dir) ? dir.resolve("roots") : SHARED_ROOTS;
    Path file = folder.resolve(Digests.sha256Hex(roots).substring(0, 16) + ".pem");
    if (!PrivateFiles.holds(file, roots)) {
      PrivateFiles.write(file, roots);
    }
    permit(folder, "rwxr-xr-x");
    permit(file, "rw-r--r--");
    return file;
  }

  private static void permit(Path path, String permissions) {
    try {
      Files.setPosixFilePermissions(path, PosixFilePermissions.fromString(permissions));
    } catch (IOException e) {
      throw FileProblems.refusal(path, e);
    }
  }

  /**
   * Open to whichever user the workers run as, inside a folder that is closed to all others. See
   * held_folder.lua for how they get in.
   */
  private static void makeStateFolder(Path folder) {
    Path parent = Objects.requireNonNull(folder.getParent());
    makeFolder(folder);
    permit(parent, "rwx------");
    permit(folder, "rwxrwxrwx");
  }

  private static Map<String, String> lua() {
    Map<String, String> files = new TreeMap<>();
    for (String name : Resources.list("gateway")) {
      if (name.startsWith("lib/")) {
        files.put(name, Resources.text("gateway/" + name));
      } else if (name.startsWith("redis/")) {
        files.put(name, Script.load(name.replaceAll("^redis/|\\.lua$", "")).source());
      }
    }
    return files;
  }

  private static Map<String, Object> settings(GatewaySetup config, Path dir) {
    Map<String, Object> settings = new TreeMap<>();
    settings.put("name", config.name());
    settings.put("state_dir", config.stateDir().toString());
    settings.put("scripts_dir", dir.resolve("redis").toString());
    Upstreams upstreams = new Upstreams(config);
    settings.put("gateway", withUpstream(config.gateway().forGateway(), Upstreams.GATEWAYS));
    settings.put("admin", config.admin().forGateway());
    settings.put("redis", config.redis().forGateway());
    settings.put("payments", config.payments().forGateway());
    settings.put("refunds", config.payments().refunds().forGateway());
    settings.put(
        "channels",
        config.channels().values().stream()
            .map(channel -> withUpstream(channel.forGateway(), upstreams.of(channel)))
            .toList());
    settings.put("routes", config.routes().stream().map(RouteConfig::forGateway).toList());
    settings.put(
        "topology",
        new Topology(config.channels(), config.routes(), config.gateway().mode()).forScripts());
    settings.put("outcomes", config.outcomes().stream().map(OutcomeRule::forGateway).toList());
    return settings;
  }

  private static Map<String, Object> withUpstream(Map<String, Object> section, String upstream) {
    Map<String, Object> settings = new TreeMap<>(section);
    settings.put("upstream", upstream);
    return settings;
  }

  /** Sorted, so that the same configuration has the same id in every process. */
  private static String sortedJson(Object value) {
    try {
      return Json.MAPPER
          .writerWithDefaultPrettyPrinter()
          .with(SerializationFeature.ORDER_MAP_ENTRIES_BY_KEYS)
          .writeValueAsString(value);
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void makeFolder(Path folder) {
    try {
      Files.createDirectories(folder);
    } catch (IOException e) {
      throw FileProblems.refusal(folder, e);
    }
  }

  private static void write(Path file, String text) {
    makeFolder(Objects.requireNonNull(file.getParent()));
    try {
      if (!PrivateFiles.holds(file, text)) {
        Files.writeString(file, text);
      }
    } catch (IOException e) {
      throw FileProblems.refusal(file, e);
    }
  }
}
