package dev.switchback.launch;

import com.sun.security.auth.module.UnixSystem;
import dev.switchback.config.Address;
import dev.switchback.config.Config;
import dev.switchback.config.ConfigException;
import dev.switchback.config.GatewayConfig;
import dev.switchback.files.PrivateFiles;
import dev.switchback.files.Resources;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Fills the templates in {@code nginx/}. Only numbers, checked addresses and quoted paths go into
 * them; every other value reaches Lua as JSON, so none can become a directive.
 */
final class NginxConf {

  /** Each may be a slot in those after it. */
  private static final List<String> TEMPLATES =
      List.of("http.conf", "server.conf", "switchback.conf", "nginx.conf");

  private static final Pattern SLOT = Pattern.compile("\\{\\{([\\w.]+)}}");
  private static final Pattern NAME_SERVER =
      Pattern.compile("(?m)^nameserver\\s+([\\da-fA-F.:]+)\\s*$");
  private static final Path RESOLV_CONF = Path.of("/etc/resolv.conf");
  private static final Path DEBIAN_MODULES = Path.of("/usr/lib/nginx/modules");
  private static final Duration DRAIN_MARGIN = Duration.ofSeconds(60);

  private final Config config;
  private final GatewayConfig gateway;
  private final Path dir;
  private final @Nullable Path rootsFile;

  NginxConf(Config config, Path dir, @Nullable Path rootsFile) {
    this.config = config;
    this.gateway = config.gateway();
    this.dir = dir;
    this.rootsFile = rootsFile;
  }

  Map<String, String> files() {
    Map<String, String> slots = slots();
    Map<String, String> files = new HashMap<>();
    for (String name : TEMPLATES) {
      String text =
          SLOT.matcher(Resources.text("gateway/nginx/" + name))
              .replaceAll(
                  slot ->
                      Matcher.quoteReplacement(Objects.requireNonNull(slots.get(slot.group(1)))));
      files.put(name, text);
      slots.put(name, text.indent(2).stripTrailing());
    }
    return files;
  }

  private Map<String, String> slots() {
    Map<String, String> slots = new HashMap<>();
    slots.put("modules", modules());
    slots.put("workers", String.valueOf(gateway.workers()));
    slots.put("drain_ms", String.valueOf(gateway.timeout().plus(DRAIN_MARGIN).toMillis()));
    slots.put("listen", gateway.listen().toString());
    slots.put("largest_body", String.valueOf(gateway.largestBodyRead(config.routes())));
    slots.put("lua_folder", quoted("data_dir", dir));
    slots.put("pid_file", quoted("data_dir", dir.resolve("nginx.pid")));
    slots.put("body_dir", quoted("data_dir", bodyDir()));
    slots.put("unused_dir", quoted("data_dir", dir.resolve("unused")));
    slots.put("access_log", accessLog());
    slots.put("resolver", resolver());
    slots.put(
        "trusted_roots",
        rootsFile != null
            ? "lua_ssl_trusted_certificate " + quoted("data_dir", rootsFile) + ";"
            : "");
    return slots;
  }

  /** Debian's nginx loads Lua as a module; OpenResty has it built in. */
  private static String modules() {
    return Stream.of("ndk_http_module.so", "ngx_http_lua_module.so")
        .map(DEBIAN_MODULES::resolve)
        .filter(Files::exists)
        .map(module -> "load_module " + module + ";")
        .collect(Collectors.joining("\n"));
  }

  private String accessLog() {
    String target =
        Objects.requireNonNullElse(
            gateway.accessLog(), config.dataDir().resolve("access.log").toString());
    return switch (target) {
      case "off" -> "off";
      // Unbuffered: workers share the pipe, and only short writes to a pipe stay whole.
      case "stdout" -> "/dev/stdout switchback";
      default -> quoted("gateway.access_log", Path.of(target)) + " switchback buffer=64k flush=1s";
    };
  }

  private String resolver() {
    List<Address> servers = gateway.resolvers();
    if (servers.isEmpty() && Files.isReadable(RESOLV_CONF)) {
      servers =
          NAME_SERVER
              .matcher(PrivateFiles.read(RESOLV_CONF))
              .results()
              .map(line -> new Address(line.group(1), 53))
              .toList();
    }
    return servers.isEmpty()
        ? ""
        : servers.stream()
            .map(Address::toString)
            .collect(Collectors.joining(" ", "resolver ", " ipv6=off;\nresolver_timeout 2s;"));
  }

  /** Where large bodies wait. */
  private Path bodyDir() {
    return workersCanEnter(dir) ? dir.resolve("bodies") : Path.of("/run/switchback-bodies");
  }

  /** Root's workers run as nobody, who cannot enter a folder like /root. */
  static boolean workersCanEnter(Path dir) {
    return new UnixSystem().getUid() != 0
        || Stream.iterate(dir, Objects::nonNull, Path::getParent).allMatch(NginxConf::isOpenToAll);
  }

  private static boolean isOpenToAll(Path folder) {
    try {
      return Files.getPosixFilePermissions(folder).contains(PosixFilePermission.OTHERS_EXECUTE);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /**
   * A string that nginx and Lua read alike. Neither has an escape for nginx's {@code $}, or for the
   * {@code ?} and {@code ;} of Lua's search path.
   */
  private String quoted(String key, Path path) {
    String text = path.toString();
    if (Pattern.compile("[$?;\\p{Cc}]").matcher(text).find()) {
      throw new ConfigException(
          config.file(), key, "nginx cannot use a path that holds $ ? ; or a control character");
    }
    return '"' + text.replace("\\", "\\\\").replace("\"", "\\\"") + '"';
  }
}
