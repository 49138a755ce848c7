package dev.switchback.sandbox.wechat;

import dev.switchback.sandbox.keys.Certificate;
import dev.switchback.sandbox.keys.Hashes;
import dev.switchback.sandbox.keys.KeyFiles;
import dev.switchback.sandbox.keys.RsaKey;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** The merchant's credentials, and the platform's certificates and public key. */
public final class WechatKeys {
  private static final String PUBLIC_KEY_ID = "PUB_KEY_ID_0119000000012026010100000000000001";
  private static final int MAX_CERTIFICATES = 4;

  record Signer(String serial, RsaKey key) {}

  private final Path dir;
  private final String apiV3Key = Hashes.random();
  private final Certificate authority = Certificate.root("WeChat Pay simulator root");
  private final Certificate merchant =
      authority.issue(WechatPay.MERCHANT_ID, RsaKey.of("wechat merchant"), Certificate.USUAL_LIFE);
  private final Signer publicKey = new Signer(PUBLIC_KEY_ID, RsaKey.of("wechat public key"));
  private final List<Certificate> certificates = new ArrayList<>();
  private Signer current;
  private int issued;

  WechatKeys(Path dir) {
    this.dir = dir.toAbsolutePath();
    Certificate first = issue(Certificate.USUAL_LIFE);
    current = signer(first);
    KeyFiles.write(merchantKeyFile(), merchant.key().privatePem());
    KeyFiles.write(merchantCertificateFile(), merchant.pem());
    KeyFiles.write(apiV3KeyFile(), apiV3Key);
    KeyFiles.write(publicKeyFile(), publicKey.key().publicPem());
    KeyFiles.write(platformCertificateFile(), first.pem());
  }

  public String rotate() {
    return rotate(Certificate.USUAL_LIFE);
  }

  /** Signs with a new certificate from now on. The merchant's files stay as they are. */
  public synchronized String rotate(Duration life) {
    current = signer(issue(life));
    return current.serial();
  }

  /** Takes the serial of a listed certificate, or the public key's id. */
  public synchronized void signWith(String serial) {
    current =
        serial.equals(PUBLIC_KEY_ID)
            ? publicKey
            : certificates.stream()
                .map(WechatKeys::signer)
                .filter(signer -> signer.serial().equals(serial))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("no certificate " + serial));
  }

  /** Ends the overlap after a rotation: only the current certificate stays listed. */
  public synchronized void retireOld() {
    certificates.removeIf(certificate -> !serial(certificate).equals(current.serial()));
  }

  private Certificate issue(Duration life) {
    if (certificates.size() == MAX_CERTIFICATES) {
      certificates.remove(0);
    }
    RsaKey key = RsaKey.of("wechat platform " + issued++ % MAX_CERTIFICATES);
    Certificate certificate = authority.issue("WeChat Pay simulator", key, life);
    certificates.add(certificate);
    return certificate;
  }

  private static Signer signer(Certificate certificate) {
    return new Signer(serial(certificate), certificate.key());
  }

  static String serial(Certificate certificate) {
    return certificate.serial().toString(16).toUpperCase(Locale.ROOT);
  }

  /** A merchant that names the public key in a request is answered with it. */
  synchronized Signer signerFor(String requestedSerial) {
    return requestedSerial.equals(PUBLIC_KEY_ID) ? publicKey : current;
  }

  synchronized List<Certificate> certificates() {
    return List.copyOf(certificates);
  }

  RsaKey merchantKey() {
    return merchant.key();
  }

  public synchronized String currentSerial() {
    return current.serial();
  }

  public String merchantSerial() {
    return serial(merchant);
  }

  public String apiV3Key() {
    return apiV3Key;
  }

  public String publicKeyId() {
    return PUBLIC_KEY_ID;
  }

  public Path merchantKeyFile() {
    return dir.resolve("apiclient_key.pem");
  }

  public Path merchantCertificateFile() {
    return dir.resolve("apiclient_cert.pem");
  }

  public Path apiV3KeyFile() {
    return dir.resolve("api_v3_key.txt");
  }

  public Path publicKeyFile() {
    return dir.resolve("pub_key.pem");
  }

  /** The first platform certificate. */
  public Path platformCertificateFile() {
    return dir.resolve("platform_cert.pem");
  }
}
