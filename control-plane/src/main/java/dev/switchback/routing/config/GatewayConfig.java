package dev.switchback.routing.config;

import dev.switchback.config.Address;
import dev.switchback.config.GatewayJson;
import dev.switchback.config.Section;
import dev.switchback.config.Values;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Where the gateway listens, and what it forwards to.
 *
 * @param resolvers name servers; empty for those of /etc/resolv.conf
 * @param accessLog {@code off}, {@code stdout}, an absolute path, or null for the default file
 */
public record GatewayConfig(
    Address listen,
    List<Backend> backends,
    Duration timeout,
    Duration connectTimeout,
    Duration idleTimeout,
    int workers,
    Mode mode,
    long maxBody,
    boolean liveHealth,
    HostHeader hostHeader,
    boolean forwardedFor,
    @Nullable Path caFile,
    @Nullable String tlsName,
    List<Address> resolvers,
    List<String> allowedOrigins,
    @Nullable OwnAnswer ownAnswer,
    @Nullable String accessLog) {
  private static final Duration LONGEST_TIMEOUT = Duration.ofHours(1);
  private static final long LARGEST_BODY = 64L << 20;

  /** Whose name the backend finds in {@code Host}. */
  public enum HostHeader {
    CLIENT,
    BACKEND
  }

  public static GatewayConfig read(Section gateway) {
    return new GatewayConfig(
        gateway.get("listen", Values::address, new Address("127.0.0.1", 8080)),
        gateway.has("backend")
            ? Backend.list(gateway)
            : List.of(Backend.parse("http://127.0.0.1:9000")),
        gateway.get("timeout", GatewayConfig::timeout, Duration.ofSeconds(10)),
        gateway.get("connect_timeout", GatewayConfig::timeout, Duration.ofSeconds(2)),
        gateway.get("idle_timeout", GatewayConfig::timeout, Duration.ofSeconds(4)),
        gateway.get("workers", Values.integer(1, 256), Runtime.getRuntime().availableProcessors()),
        gateway.get("mode", Values.choice(Mode.class), Mode.ENFORCE),
        gateway.get("max_body", GatewayConfig::bodySize, 1L << 20),
        gateway.get("live_health", Values::bool, true),
        gateway.get("host_header", Values.choice(HostHeader.class), HostHeader.CLIENT),
        gateway.get("forwarded_for", Values::bool, false),
        gateway.optionalFile("ca_file").orElse(null),
        gateway.optional("tls_name", GatewayConfig::hostName).orElse(null),
        gateway.list("resolver", Values::address),
        gateway.list("allowed_origins", GatewayConfig::origin),
        gateway.optionalSection("own_answer").map(OwnAnswer::read).orElse(null),
        gateway
            .optional(
                "access_log",
                text -> text.matches("off|stdout") ? text : gateway.resolve(text).toString())
            .orElse(null));
  }

  static Duration timeout(String text) {
    Duration timeout = Values.duration(text);
    if (timeout.compareTo(LONGEST_TIMEOUT) > 0) {
      throw Values.expected("at most 1h", text);
    }
    return timeout;
  }

  private static long bodySize(String text) {
    long bytes = Values.bytes(text);
    if (bytes > LARGEST_BODY) {
      throw Values.expected("at most 64MiB", text);
    }
    return bytes;
  }

  private static String hostName(String text) {
    if (!text.matches("[A-Za-z0-9][A-Za-z0-9._-]*")) {
      throw Values.expected("a host name", text);
    }
    return text;
  }

  /** As a browser writes it in {@code Origin}. */
  private static String origin(String text) {
    if (!text.matches("\\*|[A-Za-z][A-Za-z0-9+.-]*://[\\w.:\\[\\]-]+/?")) {
      throw Values.expected("an origin such as https://shop.example, with no path, or *", text);
    }
    return text.toLowerCase(Locale.ROOT)
        .replaceFirst("/$", "")
        .replaceFirst("^(https://.*):443$", "$1")
        .replaceFirst("^(http://.*):80$", "$1");
  }

  /** For a body of unknown length that must be read. An observed request may be over the limit. */
  public long largestBodyRead(List<RouteConfig> routes) {
    boolean observes =
        mode == Mode.OBSERVE || routes.stream().anyMatch(route -> route.mode() == Mode.OBSERVE);
    return observes ? LARGEST_BODY : maxBody;
  }

  public Map<String, Object> forGateway() {
    return new GatewayJson()
        .with("backends", backends.stream().map(Backend::forGateway).toList())
        .with("timeout_ms", timeout.toMillis())
        .with("connect_timeout_ms", connectTimeout.toMillis())
        .with("idle_timeout_ms", idleTimeout.toMillis())
        .with("mode", mode)
        .with("max_body_bytes", maxBody)
        .with("live_health", liveHealth)
        .with("host_header", hostHeader)
        .with("forwarded_for", forwardedFor)
        .with("tls_name", tlsName)
        .with("resolvers", resolvers)
        .with("allowed_origins", allowedOrigins)
        .with("own_answer", ownAnswer == null ? null : ownAnswer.forGateway())
        .toMap();
  }
}
