package dev.switchback.sandbox.alipay;

import dev.switchback.sandbox.keys.Certificate;
import dev.switchback.sandbox.keys.Hashes;
import dev.switchback.sandbox.keys.KeyFiles;
import dev.switchback.sandbox.keys.RsaKey;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The application's key and Alipay's, each both as a bare key and as a certificate. */
public final class AlipayKeys {
  private static final int MAX_CERTIFICATES = 4;

  private final Path dir;
  private final Certificate root = Certificate.root("Alipay simulator root");
  private final Certificate intermediate = root.issueAuthority("Alipay simulator class 2");
  private final Certificate app =
      intermediate.issue(Alipay.APP_ID, RsaKey.of("alipay app"), Certificate.USUAL_LIFE);
  private final List<Certificate> certificates = new ArrayList<>();
  private Certificate current;
  private int issued;

  AlipayKeys(Path dir) {
    this.dir = dir.toAbsolutePath();
    current = issue(Certificate.USUAL_LIFE);
    KeyFiles.write(appKeyFile(), app.key().privatePem());
    KeyFiles.write(appCertificateFile(), app.pem());
    KeyFiles.write(rootCertificateFile(), root.pem());
    KeyFiles.write(alipayCertificateFile(), current.pem() + intermediate.pem());
    KeyFiles.write(alipayPublicKeyFile(), current.key().publicPem());
  }

  public String rotate() {
    return rotate(Certificate.USUAL_LIFE);
  }

  /**
   * Signs with a new key from now on. In certificate mode the merchant downloads it by its serial.
   * Key mode has no such call, so the public key's file is replaced, as an operator would do.
   */
  public synchronized String rotate(Duration life) {
    current = issue(life);
    KeyFiles.write(alipayPublicKeyFile(), current.key().publicPem());
    return serial(current);
  }

  public synchronized void signWith(String serial) {
    current =
        find(serial).orElseThrow(() -> new IllegalArgumentException("no certificate " + serial));
  }

  private Certificate issue(Duration life) {
    if (certificates.size() == MAX_CERTIFICATES) {
      certificates.remove(0);
    }
    RsaKey key = RsaKey.of("alipay platform " + issued++ % MAX_CERTIFICATES);
    Certificate certificate = intermediate.issue("Alipay simulator", key, life);
    certificates.add(certificate);
    return certificate;
  }

  private synchronized Optional<Certificate> find(String serial) {
    return certificates.stream().filter(one -> serial(one).equals(serial)).findFirst();
  }

  Optional<String> chain(String serial) {
    return find(serial).map(certificate -> certificate.pem() + intermediate.pem());
  }

  static String serial(Certificate certificate) {
    return Hashes.md5(certificate.issuer().getName() + certificate.serial());
  }

  synchronized Certificate current() {
    return current;
  }

  Certificate app() {
    return app;
  }

  Certificate root() {
    return root;
  }

  public String currentSerial() {
    return serial(current());
  }

  public Path appKeyFile() {
    return dir.resolve("app_private_key.pem");
  }

  public Path alipayPublicKeyFile() {
    return dir.resolve("alipay_public_key.pem");
  }

  public Path appCertificateFile() {
    return dir.resolve("appCertPublicKey.crt");
  }

  /** The first certificate, followed by its issuer. */
  public Path alipayCertificateFile() {
    return dir.resolve("alipayCertPublicKey_RSA2.crt");
  }

  public Path rootCertificateFile() {
    return dir.resolve("alipayRootCert.crt");
  }
}
