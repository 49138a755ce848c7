package dev.switchback.config;

import dev.switchback.files.PrivateFiles;
import java.net.URI;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Where Redis is. With no {@code redis} section it is the private one that {@code up} runs. */
public record RedisConfig(
    Address address,
    int db,
    boolean tls,
    @Nullable String username,
    @Nullable Secret password,
    @Nullable Path caFile,
    String prefix,
    boolean isPrivate) {

  static RedisConfig read(Section redis) {
    URI url = redis.required("url", RedisConfig::url);
    Path caFile = redis.optionalFile("ca_file").orElse(null);
    if (caFile != null && !url.getScheme().equals("rediss")) {
      throw redis.error("ca_file", "needs a rediss:// URL");
    }
    return of(url, caFile, redis.get("prefix", RedisConfig::prefix, ""), false);
  }

  /** Until the private Redis has been given an address, its port is 0. */
  static RedisConfig privateIn(Path dataDir) {
    Path file = privateUrlFile(dataDir);
    String url = Files.exists(file) ? PrivateFiles.read(file) : "redis://127.0.0.1:0";
    return of(URI.create(url), null, "", true);
  }

  public static Path privateUrlFile(Path dataDir) {
    return dataDir.resolve("redis").resolve("url");
  }

  private static RedisConfig of(URI url, @Nullable Path caFile, String prefix, boolean isPrivate) {
    String[] login = Objects.requireNonNullElse(url.getRawUserInfo(), "").split(":", 2);
    String password = login[login.length - 1];
    return new RedisConfig(
        new Address(
            url.getHost().replaceAll("[\\[\\]]", ""), url.getPort() < 0 ? 6379 : url.getPort()),
        url.getPath().length() > 1 ? Integer.parseInt(url.getPath().substring(1)) : 0,
        url.getScheme().equals("rediss"),
        login.length == 2 && !login[0].isEmpty() ? decode(login[0]) : null,
        password.isEmpty() ? null : new Secret(decode(password)),
        caFile,
        prefix,
        isPrivate);
  }

  private static URI url(String text) {
    URI url = Values.url(text, List.of("redis", "rediss"));
    if (!url.getPath().matches("/?|/\\d{1,5}") || url.getQuery() != null) {
      throw new IllegalArgumentException("only a database number may follow the port, as in /0");
    }
    return url;
  }

  private static String prefix(String text) {
    if (!text.matches("[\\w:.-]{0,64}")) {
      throw Values.expected("up to 64 letters, digits and _ : . -", text);
    }
    return text;
  }

  private static String decode(String part) {
    // A plus sign is a space only in a query.
    return URLDecoder.decode(part.replace("+", "%2B"), StandardCharsets.UTF_8);
  }

  public Map<String, Object> forGateway() {
    Map<String, Object> settings =
        new TreeMap<>(
            Map.of(
                "host",
                address.host(),
                "port",
                address.port(),
                "db",
                db,
                "tls",
                tls,
                "prefix",
                prefix));
    if (username != null) {
      settings.put("username", username);
    }
    if (password != null) {
      settings.put("password", password.reveal());
    }
    if (caFile != null) {
      settings.put("ca_file", caFile.toString());
    }
    return settings;
  }
}
