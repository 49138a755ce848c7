package dev.switchback.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.switchback.crypto.Digests;
import dev.switchback.files.Resources;
import java.util.HexFormat;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A script from {@code gateway-lua/redis}. Redis has no {@code require}, so a line {@code
 * --#include path/name.lua} becomes a local {@code name} that holds what that file returns.
 */
public record Script(String source, String sha1) {
  private static final Pattern INCLUDE =
      Pattern.compile("^\\h*--#include (\\S*?(\\w+)\\.lua)$", Pattern.MULTILINE);

  private static final Map<String, Script> LOADED = new ConcurrentHashMap<>();

  public static Script load(String name) {
    return LOADED.computeIfAbsent(name, Script::read);
  }

  private static Script read(String name) {
    String source = resolve("redis/" + name + ".lua");
    return new Script(
        source, HexFormat.of().formatHex(Digests.hash("SHA-1", source.getBytes(UTF_8))));
  }

  private static String resolve(String path) {
    return INCLUDE
        .matcher(Resources.text("gateway/" + path))
        .replaceAll(
            include ->
                Matcher.quoteReplacement(
                    "local %s = (function()\n%s\nend)()"
                        .formatted(include.group(2), resolve(include.group(1)))));
  }
}
