package dev.switchback.provider.alipay;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import dev.switchback.Refusal;
import dev.switchback.crypto.Digests;
import dev.switchback.provider.KeyFiles;
import dev.switchback.provider.Provider.Expiry;
import dev.switchback.provider.Rsa;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.cert.CertPathBuilder;
import java.security.cert.CertStore;
import java.security.cert.CollectionCertStoreParameters;
import java.security.cert.PKIXBuilderParameters;
import java.security.cert.TrustAnchor;
import java.security.cert.X509CertSelector;
import java.security.cert.X509Certificate;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Date;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Our private key, and every key that Alipay may sign with. */
final class AlipayKeys {
  private static final int MAX_CERTIFICATES = 16;

  private final Clock clock;
  private final PrivateKey own;
  private final List<PublicKey> publicKeys = new ArrayList<>();
  private final Map<String, X509Certificate> certificates = new ConcurrentHashMap<>();
  private final List<X509Certificate> roots;
  private final @Nullable X509Certificate appCertificate;

  AlipayKeys(AlipayAccount account, Clock clock) {
    this.clock = clock;
    own = KeyFiles.privateKey(account.privateKeyFile());
    for (Path file : account.publicKeyFiles()) {
      PublicKey key = KeyFiles.publicKey(file);
      refuseOwn(key, file);
      publicKeys.add(key);
    }
    AlipayAccount.CertificateFiles files = account.certificates();
    if (files == null) {
      roots = List.of();
      appCertificate = null;
      return;
    }
    roots = KeyFiles.certificates(files.root());
    appCertificate = KeyFiles.certificateOf(own, account.privateKeyFile(), files.app());
    for (Path file : files.alipay()) {
      List<X509Certificate> chain = KeyFiles.certificates(file);
      refuseOwn(chain.get(0).getPublicKey(), file);
      // An expired file must not stop the daemon, which can download its successor.
      if (!isIssuedByRoot(chain, chain.get(0).getNotBefore().toInstant())) {
        throw new Refusal(file + " was not issued under a root in " + files.root());
      }
      certificates.put(serialOf(chain.get(0)), chain.get(0));
    }
  }

  boolean usesCertificates() {
    return appCertificate != null;
  }

  /** What each request says of our certificates. */
  Map<String, String> requestParameters() {
    if (appCertificate == null) {
      return Map.of();
    }
    return Map.of(
        "app_cert_sn",
        serialOf(appCertificate),
        "alipay_root_cert_sn",
        roots.stream().map(AlipayKeys::serialOf).collect(joining("_")));
  }

  String sign(byte[] message) {
    return Rsa.sign(own, message);
  }

  /** Callbacks do not name their key, so every one is tried. */
  boolean verifies(byte[] message, String signature) {
    return publicKeys.stream().anyMatch(key -> Rsa.verifies(key, message, signature))
        || certificates.values().stream()
            .filter(certificate -> endOf(certificate).isAfter(clock.instant()))
            .anyMatch(certificate -> Rsa.verifies(certificate.getPublicKey(), message, signature));
  }

  boolean lacks(String serial) {
    return usesCertificates() && !serial.isEmpty() && !certificates.containsKey(serial);
  }

  /** Trusts a downloaded certificate, if it is the one asked for and leads to a root of ours. */
  boolean learn(String serial, List<X509Certificate> chain) {
    certificates.values().removeIf(known -> endOf(known).isBefore(clock.instant()));
    if (chain.isEmpty()
        || certificates.size() >= MAX_CERTIFICATES
        || !serialOf(chain.get(0)).equals(serial)
        || !isIssuedByRoot(chain, clock.instant())) {
      return false;
    }
    certificates.put(serial, chain.get(0));
    return true;
  }

  List<Expiry> expiries() {
    if (appCertificate == null) {
      return List.of();
    }
    Instant newest =
        certificates.values().stream()
            .map(AlipayKeys::endOf)
            .max(Comparator.naturalOrder())
            .orElse(Instant.EPOCH);
    return List.of(new Expiry("merchant", endOf(appCertificate)), new Expiry("platform", newest));
  }

  private void refuseOwn(PublicKey key, Path file) {
    if (KeyFiles.arePair(own, key)) {
      throw new Refusal(file + " holds the application's own public key, where Alipay's belongs");
    }
  }

  @SuppressWarnings("JavaUtilDate")
  private boolean isIssuedByRoot(List<X509Certificate> chain, Instant at) {
    try {
      X509CertSelector leaf = new X509CertSelector();
      leaf.setCertificate(chain.get(0));
      PKIXBuilderParameters path =
          new PKIXBuilderParameters(
              roots.stream().map(root -> new TrustAnchor(root, null)).collect(toSet()), leaf);
      path.addCertStore(
          CertStore.getInstance("Collection", new CollectionCertStoreParameters(chain)));
      path.setRevocationEnabled(false);
      path.setDate(Date.from(at));
      CertPathBuilder.getInstance("PKIX").build(path);
      return true;
    } catch (GeneralSecurityException noPath) {
      return false;
    }
  }

  private static Instant endOf(X509Certificate certificate) {
    return certificate.getNotAfter().toInstant();
  }

  private static String serialOf(X509Certificate certificate) {
    String identity =
        certificate.getIssuerX500Principal().getName() + certificate.getSerialNumber();
    return HexFormat.of().formatHex(Digests.hash("MD5", identity.getBytes(UTF_8)));
  }
}
