package dev.switchback.redis;

import dev.switchback.config.Address;
import dev.switchback.config.GatewayJson;
import dev.switchback.config.Secret;
import dev.switchback.config.Section;
import dev.switchback.config.Values;
import dev.switchback.files.PrivateFiles;
import java.net.URI;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Where Redis is. With no {@code redis} section it is the private one that {@code up} runs.
 *
 * @param address of Redis itself, or of the first of the Sentinels or the cluster's nodes
 * @param clusterNodes empty unless it is a cluster
 * @param timeout how long a gateway waits for Redis
 */
public record RedisConfig(
    Address address,
    Login login,
    @Nullable Sentinel sentinel,
    List<Address> clusterNodes,
    String prefix,
    Duration timeout,
    boolean isPrivate) {
  private static final Duration DEFAULT_TIMEOUT = Duration.ofSeconds(1);

  public record Login(
      int db,
      boolean tls,
      @Nullable Path caFile,
      @Nullable String username,
      @Nullable Secret password) {

    private Login withKeysOf(Section section) {
      return new Login(
          db,
          tls,
          caFile,
          section.unlessBlank("username", Values::text).orElse(username),
          section.unlessBlank("password", Values::secret).orElse(password));
    }

    private GatewayJson forGateway() {
      return new GatewayJson()
          .with("db", db)
          .with("tls", tls)
          .with("username", username)
          .with("password", password == null ? null : password.reveal())
          .with("ca_file", caFile == null ? null : caFile.toString());
    }
  }

  public record Sentinel(String master, List<Address> nodes, Login login) {
    private Map<String, Object> forGateway() {
      return login.forGateway().with("master", master).with("nodes", nodes).toMap();
    }
  }

  public static RedisConfig read(Section redis) {
    String prefix = redis.unlessBlank("prefix", RedisConfig::prefix).orElse("");
    Duration timeout = redis.get("timeout", Values::duration, DEFAULT_TIMEOUT);
    Path caFile = redis.optionalFile("ca_file").orElse(null);
    Section cluster = redis.sectionWithKeys("cluster");
    if (cluster.has("nodes") || redis.has("cluster")) {
      if (redis.has("sentinel")) {
        throw redis.error("sentinel", "give sentinel or cluster, not both");
      }
      Login login = loginBeside("cluster", redis, caFile);
      if (login.db() != 0) {
        throw redis.error(
            "db", "a cluster has only database 0; keep installations apart by prefix");
      }
      List<Address> nodes = nodes(cluster);
      return new RedisConfig(nodes.get(0), login, null, nodes, prefix, timeout, false);
    }
    if (redis.has("sentinel")) {
      Login login = loginBeside("sentinel", redis, caFile);
      Sentinel sentinel = sentinel(redis.section("sentinel"), login);
      return new RedisConfig(
          sentinel.nodes().get(0), login, sentinel, List.of(), prefix, timeout, false);
    }
    URI url = redis.required("url", RedisConfig::url);
    if (caFile != null && !url.getScheme().equals("rediss")) {
      throw redis.error("ca_file", "needs a rediss:// URL");
    }
    Login login = checked(redis, loginOf(url, caFile).withKeysOf(redis));
    return new RedisConfig(addressOf(url), login, null, List.of(), prefix, timeout, false);
  }

  private static Login loginBeside(String group, Section redis, @Nullable Path caFile) {
    if (redis.has("url")) {
      throw redis.error(
          "url",
          "give url or %s, not both; username, password, db and tls go beside %s"
              .formatted(group, group));
    }
    boolean tls = redis.get("tls", Values::bool, caFile != null);
    if (caFile != null && !tls) {
      throw redis.error("ca_file", "needs tls: true");
    }
    int db = redis.get("db", Values.integer(0, 99_999), 0);
    return checked(redis, new Login(db, tls, caFile, null, null).withKeysOf(redis));
  }

  private static Sentinel sentinel(Section sentinel, Login toRedis) {
    String master = sentinel.required("master", Values::text);
    List<Address> nodes = nodes(sentinel);
    Login login = new Login(0, toRedis.tls(), toRedis.caFile(), null, null).withKeysOf(sentinel);
    return new Sentinel(master, nodes, checked(sentinel, login));
  }

  private static List<Address> nodes(Section group) {
    List<Address> nodes = group.list("nodes", Values::address);
    if (nodes.isEmpty()) {
      throw group.missing("nodes");
    }
    return nodes;
  }

  private static Login checked(Section section, Login login) {
    if (login.username() != null && login.password() == null) {
      throw section.error("password", "is required with a user name");
    }
    return login;
  }

  /** Until the private Redis has been given an address, its port is 0. */
  public static RedisConfig privateIn(Path dataDir) {
    URI url = privateUrl(dataDir).orElse(URI.create("redis://127.0.0.1:0"));
    return new RedisConfig(
        addressOf(url), loginOf(url, null), null, List.of(), "", DEFAULT_TIMEOUT, true);
  }

  /** A damaged one counts as none, until {@code up} replaces it. */
  public static Optional<URI> privateUrl(Path dataDir) {
    return PrivateFiles.readIfWhole(privateUrlFile(dataDir))
        .filter(url -> url.matches("redis://:\\w+@127\\.0\\.0\\.1:\\d{1,5}/0"))
        .map(URI::create);
  }

  public static Path privateUrlFile(Path dataDir) {
    return dataDir.resolve("redis").resolve("url");
  }

  private static Address addressOf(URI url) {
    return new Address(
        url.getHost().replaceAll("[\\[\\]]", ""), url.getPort() < 0 ? 6379 : url.getPort());
  }

  private static Login loginOf(URI url, @Nullable Path caFile) {
    String[] login = Objects.requireNonNullElse(url.getRawUserInfo(), "").split(":", 2);
    String password = login[login.length - 1];
    return new Login(
        url.getPath().length() > 1 ? Integer.parseInt(url.getPath().substring(1)) : 0,
        url.getScheme().equals("rediss"),
        caFile,
        login.length == 2 && !login[0].isEmpty() ? decode(login[0]) : null,
        password.isEmpty() ? null : new Secret(decode(password)));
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

  public boolean isCluster() {
    return !clusterNodes.isEmpty();
  }

  /** A managed cluster may announce addresses, under a public certificate for its one name. */
  String certifiedNameOf(Address node) {
    boolean isIp = node.host().matches("[\\d.]+|.*:.*");
    return isIp && login.caFile() == null ? address.host() : node.host();
  }

  private Map<String, Object> clusterForGateway() {
    return new GatewayJson()
        .with("nodes", clusterNodes)
        .with("home", Slots.forGateway(prefix, Slots.HOME))
        .with(
            "partitions",
            Slots.PARTITIONS.stream().map(tag -> Slots.forGateway(prefix, tag)).toList())
        .toMap();
  }

  public Map<String, Object> forGateway() {
    return login
        .forGateway()
        .with("host", address.host())
        .with("port", address.port())
        .with("prefix", prefix)
        .with("timeout_ms", timeout.toMillis())
        .with("sentinel", sentinel == null ? null : sentinel.forGateway())
        .with("cluster", isCluster() ? clusterForGateway() : null)
        .with("cluster_partitions", Slots.PARTITION_COUNT)
        .toMap();
  }
}
