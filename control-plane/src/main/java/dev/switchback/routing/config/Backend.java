package dev.switchback.routing.config;

import dev.switchback.config.Section;
import dev.switchback.config.Values;
import java.net.URI;
import java.util.List;
import java.util.Map;

/** One address of the merchant's payment service. */
public record Backend(URI url) {
  static Backend parse(String text) {
    URI url = Values.httpUrl(text);
    if (url.getRawUserInfo() != null
        || !url.getRawPath().matches("/?")
        || url.getRawQuery() != null
        || url.getRawFragment() != null) {
      throw new IllegalArgumentException(
          "give only the scheme, host and port: a request keeps its own path, query and login");
    }
    return new Backend(url);
  }

  static List<Backend> list(Section section) {
    List<Backend> backends = section.list("backend", Backend::parse);
    if (backends.isEmpty() && section.has("backend")) {
      throw section.error("backend", "needs at least one URL");
    }
    return backends;
  }

  public boolean tls() {
    return url.getScheme().equals("https");
  }

  /** Whether its host is an IP address, and no name. */
  public boolean isAddress() {
    return url.getHost().matches("[\\d.]+|\\[.*");
  }

  public int port() {
    if (url.getPort() > 0) {
      return url.getPort();
    }
    return tls() ? 443 : 80;
  }

  public Map<String, Object> forGateway() {
    return Map.of(
        "host", url.getHost(), "port", port(), "tls", tls(), "authority", url.getAuthority());
  }
}
