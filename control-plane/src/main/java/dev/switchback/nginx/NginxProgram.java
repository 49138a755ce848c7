package dev.switchback.nginx;

import dev.switchback.Refusal;
import dev.switchback.config.Finding;
import dev.switchback.process.Programs;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The nginx or OpenResty that runs the gateway.
 *
 * @param build what {@code -V} prints
 */
public record NginxProgram(Path path, String build) {
  /** The first whose lua-resty-core has {@code monotonic_msec}. */
  private static final String OLDEST_OPENRESTY = "1.21.4.2";

  private static final String ON_DEBIAN =
      "on Debian: apt-get install nginx libnginx-mod-http-lua lua-resty-core lua-cjson"
          + " lua-nginx-redis lua-nginx-dns";
  private static final String LUA_MODULE = "ngx_http_lua_module.so";
  private static final Pattern LUA_BUILT_IN =
      Pattern.compile("--add-module=\\S*(/ngx_lua-\\d|(?<!stream-)lua-nginx-module)");

  static Optional<NginxProgram> find() {
    return Programs.find("openresty", "nginx")
        .map(path -> new NginxProgram(path, Programs.run(List.of(path.toString(), "-V")).output()));
  }

  /** Having none with Lua is only a warning: a machine that runs the daemon alone needs none. */
  public static Finding check() {
    NginxProgram program = find().orElse(null);
    if (program == null) {
      return Finding.warning("nginx", missing());
    }
    Finding.Level level = program.hasLua() ? Finding.Level.FAILURE : Finding.Level.WARNING;
    return program
        .fault()
        .map(fault -> new Finding(level, "nginx", fault))
        .orElse(Finding.ok("nginx", program.path.toString()));
  }

  static NginxProgram usable() {
    NginxProgram program = find().orElseThrow(() -> new Refusal(missing()));
    program
        .fault()
        .ifPresent(
            fault -> {
              throw new Refusal(fault);
            });
    return program;
  }

  private static String missing() {
    return "neither OpenResty nor nginx is installed; " + ON_DEBIAN;
  }

  /** Why it cannot run the gateway. */
  Optional<String> fault() {
    Optional<String> openResty = stated("openresty/(\\d+(?:\\.\\d+)+)");
    if (openResty.isPresent()
        && Arrays.compare(numbers(openResty.get()), numbers(OLDEST_OPENRESTY)) < 0) {
      return Optional.of(
          "%s is OpenResty %s; the gateway needs %s or later"
              .formatted(path, openResty.get(), OLDEST_OPENRESTY));
    }
    if (!hasLua()) {
      return Optional.of(path + " has no Lua module; " + ON_DEBIAN);
    }
    return Optional.empty();
  }

  /** What it must load for Lua. Modules that were built for another nginx are never among them. */
  List<Path> modules() {
    if (hasLuaBuiltIn()) {
      return List.of();
    }
    Path prefix = Path.of(stated("--prefix=(\\S+)").orElse("/usr/local/nginx"));
    Path folder = prefix.resolve(stated("--modules-path=(\\S+)").orElse("modules"));
    return Stream.of("ndk_http_module.so", LUA_MODULE)
        .map(folder::resolve)
        .filter(Files::exists)
        .toList();
  }

  private boolean hasLua() {
    return hasLuaBuiltIn() || modules().stream().anyMatch(module -> module.endsWith(LUA_MODULE));
  }

  private boolean hasLuaBuiltIn() {
    return LUA_BUILT_IN.matcher(build).find();
  }

  private Optional<String> stated(String regex) {
    Matcher match = Pattern.compile(regex).matcher(build);
    return match.find() ? Optional.of(match.group(1)) : Optional.empty();
  }

  private static int[] numbers(String version) {
    return Stream.of(version.split("\\.")).mapToInt(Integer::parseInt).toArray();
  }
}
