package dev.switchback.provider;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.switchback.Refusal;
import dev.switchback.files.FileProblems;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.security.interfaces.RSAKey;
import java.security.spec.PKCS8EncodedKeySpec;
import java.security.spec.X509EncodedKeySpec;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/**
 * RSA keys and certificates as providers hand them out: PEM, or the bare Base64 that Alipay's
 * console shows. A refusal names the file and never quotes it.
 */
public final class KeyFiles {
  static final int MAX_BYTES = 256 * 1024;
  private static final int MIN_BITS = 2048;
  private static final Pattern PEM =
      Pattern.compile("-----BEGIN ([A-Z0-9 ]{1,40})-----(.*?)-----END \\1-----", Pattern.DOTALL);

  /** Version 0 and the rsaEncryption identifier, as they stand in every PKCS#8 RSA key. */
  private static final byte[] PKCS8_RSA =
      HexFormat.of().parseHex("020100300d06092a864886f70d0101010500");

  private KeyFiles() {}

  public static PrivateKey privateKey(Path file) {
    byte[] der = keyBytes(file, "PRIVATE KEY");
    for (byte[] encoded : List.of(der, pkcs1AsPkcs8(der))) {
      try {
        return strong(file, rsa().generatePrivate(new PKCS8EncodedKeySpec(encoded)));
      } catch (GeneralSecurityException otherEncoding) {
        // Bare Base64 has no label to say which of the two encodings it is.
      }
    }
    throw new Refusal(file + " is not an RSA private key");
  }

  public static PublicKey publicKey(Path file) {
    try {
      return strong(
          file, rsa().generatePublic(new X509EncodedKeySpec(keyBytes(file, "PUBLIC KEY"))));
    } catch (GeneralSecurityException e) {
      throw new Refusal(file + " is not an RSA public key");
    }
  }

  /** The file's RSA certificates in order, at least one. */
  public static List<X509Certificate> certificates(Path file) {
    String text = read(file);
    List<X509Certificate> certificates = certificates(text);
    if (certificates.isEmpty()) {
      throw new Refusal(file + " holds no RSA certificate in PEM form");
    }
    return certificates;
  }

  /** Passes over the rest: Alipay's root file also has SM2 roots, which the JDK cannot read. */
  public static List<X509Certificate> certificates(String pem) {
    List<X509Certificate> certificates = new ArrayList<>();
    for (MatchResult block : PEM.matcher(pem).results().toList()) {
      try {
        X509Certificate certificate =
            (X509Certificate)
                CertificateFactory.getInstance("X.509")
                    .generateCertificate(new ByteArrayInputStream(base64(block.group(2))));
        if (certificate.getSigAlgOID().startsWith("1.2.840.113549.1.1.")) {
          certificates.add(certificate);
        }
      } catch (CertificateException | IllegalArgumentException unreadable) {
        // Not a certificate that we can use.
      }
    }
    return certificates;
  }

  /** The certificate in this file, which must be the one for the private key. */
  public static X509Certificate certificateOf(PrivateKey key, Path keyFile, Path file) {
    X509Certificate certificate = certificates(file).get(0);
    if (!arePair(key, certificate.getPublicKey())) {
      throw new Refusal(file + " is not the certificate of the private key in " + keyFile);
    }
    return certificate;
  }

  public static boolean arePair(PrivateKey key, PublicKey other) {
    return other instanceof RSAKey rsa && rsa.getModulus().equals(((RSAKey) key).getModulus());
  }

  private static byte[] keyBytes(Path file, String wanted) {
    String text = read(file);
    List<MatchResult> blocks = PEM.matcher(text).results().toList();
    if (text.contains("ENCRYPTED PRIVATE KEY") || text.contains("Proc-Type:")) {
      throw new Refusal(file + " is protected by a passphrase; remove it with `openssl pkey`");
    }
    if (!blocks.isEmpty()) {
      text =
          blocks.stream()
              .filter(block -> block.group(1).endsWith(wanted))
              .findFirst()
              .orElseThrow(
                  () ->
                      new Refusal(
                          "%s holds a %s, where a %s belongs"
                              .formatted(file, blocks.get(0).group(1), wanted)))
              .group(2);
    }
    try {
      return base64(text);
    } catch (IllegalArgumentException e) {
      throw new Refusal(file + " is neither PEM nor Base64, or is cut off; expected a " + wanted);
    }
  }

  private static String read(Path file) {
    try (InputStream in = Files.newInputStream(file)) {
      byte[] bytes = in.readNBytes(MAX_BYTES + 1);
      if (bytes.length == 0 || bytes.length > MAX_BYTES) {
        throw new Refusal(file + (bytes.length == 0 ? " is empty" : " is too large for a key"));
      }
      return new String(bytes, UTF_8);
    } catch (IOException e) {
      throw FileProblems.refusal(file, e);
    }
  }

  private static byte[] base64(String text) {
    return Base64.getDecoder().decode(text.replaceAll("[\\s\uFEFF]", ""));
  }

  /** The JDK reads only PKCS#8, which is a PKCS#1 key inside two DER headers. */
  private static byte[] pkcs1AsPkcs8(byte[] key) {
    return ByteBuffer.allocate(4 + PKCS8_RSA.length + 4 + key.length)
        .putShort((short) 0x3082)
        .putShort((short) (PKCS8_RSA.length + 4 + key.length))
        .put(PKCS8_RSA)
        .putShort((short) 0x0482)
        .putShort((short) key.length)
        .put(key)
        .array();
  }

  private static <K> K strong(Path file, K key) {
    int bits = ((RSAKey) key).getModulus().bitLength();
    if (bits < MIN_BITS) {
      throw new Refusal(file + " holds a " + bits + "-bit key; providers need " + MIN_BITS);
    }
    return key;
  }

  private static KeyFactory rsa() throws GeneralSecurityException {
    return KeyFactory.getInstance("RSA");
  }
}
