package dev.switchback.http;

import dev.switchback.Refusal;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.util.List;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;

/** TLS against a private certificate authority. */
public final class Tls {
  private Tls() {}

  public static List<Certificate> roots(Path caFile) {
    try (InputStream pem = Files.newInputStream(caFile)) {
      var roots = CertificateFactory.getInstance("X.509").generateCertificates(pem);
      if (roots.isEmpty()) {
        throw new CertificateException("it is empty");
      }
      return List.copyOf(roots);
    } catch (IOException | CertificateException e) {
      throw new Refusal(caFile + " holds no PEM certificates: " + e.getMessage(), e);
    }
  }

  public static SSLContext trusting(Path caFile) {
    try {
      KeyStore store = KeyStore.getInstance(KeyStore.getDefaultType());
      store.load(null, null);
      for (Certificate root : roots(caFile)) {
        store.setCertificateEntry("root" + store.size(), root);
      }
      TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
      trust.init(store);
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(null, trust.getTrustManagers(), null);
      return context;
    } catch (IOException | GeneralSecurityException e) {
      throw new Refusal("cannot trust " + caFile + ": " + e.getMessage(), e);
    }
  }
}
