package dev.switchback.nginx;

import dev.switchback.Refusal;
import dev.switchback.config.ConfigException;
import dev.switchback.http.Tls;
import dev.switchback.routing.config.Backend;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.util.Base64;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509TrustManager;
import org.jspecify.annotations.Nullable;

/** The certificate authorities of backends, Redis and daemon: nginx takes one list for all. */
final class TrustedRoots {
  private TrustedRoots() {}

  /** Empty when the gateway makes no TLS connection. */
  static String pem(GatewaySetup config) {
    Set<String> roots = new TreeSet<>();
    boolean backendTls =
        Stream.concat(
                config.gateway().backends().stream(),
                config.channels().values().stream().flatMap(channel -> channel.backends().stream()))
            .anyMatch(Backend::tls);
    if (backendTls || config.admin().url().getScheme().equals("https")) {
      roots.addAll(roots(config, "gateway.ca_file", config.gateway().caFile()));
    }
    if (config.redis().login().tls()) {
      roots.addAll(roots(config, "redis.ca_file", config.redis().login().caFile()));
    }
    return String.join("", roots);
  }

  private static Set<String> roots(GatewaySetup config, String key, @Nullable Path caFile) {
    try {
      Set<String> roots = new TreeSet<>();
      for (Certificate root : caFile == null ? javaDefaults() : Tls.roots(caFile)) {
        roots.add(
            "-----BEGIN CERTIFICATE-----\n"
                + Base64.getMimeEncoder(64, new byte[] {'\n'}).encodeToString(root.getEncoded())
                + "\n-----END CERTIFICATE-----\n");
      }
      return roots;
    } catch (Refusal | GeneralSecurityException e) {
      throw new ConfigException(config.file(), key, String.valueOf(e.getMessage()));
    }
  }

  /** The same authorities that the daemon's probes trust. */
  private static List<? extends Certificate> javaDefaults() throws GeneralSecurityException {
    TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
    trust.init((KeyStore) null);
    return List.of(((X509TrustManager) trust.getTrustManagers()[0]).getAcceptedIssuers());
  }
}
