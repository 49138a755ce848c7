package dev.switchback.sandbox.keys;

import java.math.BigInteger;
import java.security.SecureRandom;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HexFormat;
import javax.security.auth.x500.X500Principal;

/** An X.509 certificate together with its private key. */
public record Certificate(
    X500Principal subject,
    X500Principal issuer,
    BigInteger serial,
    Instant notBefore,
    Instant notAfter,
    RsaKey key,
    String pem) {
  public static final Duration USUAL_LIFE = Duration.ofDays(5 * 365);

  private static final SecureRandom RANDOM = new SecureRandom();
  private static final String SHA256_WITH_RSA = "300d06092a864886f70d01010b0500";
  // The extension basicConstraints, critical, with cA true and false.
  private static final String AUTHORITY = "300f0603551d130101ff040530030101ff";
  private static final String END_ENTITY = "300c0603551d130101ff04023000";

  public static Certificate root(String name) {
    RsaKey key = RsaKey.of("authority");
    return issue(principal(name), key, name, key, USUAL_LIFE, AUTHORITY);
  }

  public Certificate issueAuthority(String name) {
    return issue(subject, key, name, key, USUAL_LIFE, AUTHORITY);
  }

  public Certificate issue(String name, RsaKey holder, Duration life) {
    return issue(subject, key, name, holder, life, END_ENTITY);
  }

  private static Certificate issue(
      X500Principal issuer,
      RsaKey issuerKey,
      String name,
      RsaKey holder,
      Duration life,
      String constraints) {
    X500Principal subject = principal(name);
    BigInteger serial = new BigInteger(158, RANDOM).setBit(158);
    Instant now = Instant.now().truncatedTo(ChronoUnit.SECONDS);
    Instant notBefore = now.minus(Duration.ofDays(1));
    Instant notAfter = now.plus(life);
    byte[] algorithm = HexFormat.of().parseHex(SHA256_WITH_RSA);
    byte[] signed =
        Der.sequence(
            Der.explicit(0, Der.integer(BigInteger.TWO)),
            Der.integer(serial),
            algorithm,
            issuer.getEncoded(),
            Der.sequence(Der.time(notBefore), Der.time(notAfter)),
            subject.getEncoded(),
            holder.pair().getPublic().getEncoded(),
            Der.explicit(3, Der.sequence(HexFormat.of().parseHex(constraints))));
    byte[] der = Der.sequence(signed, algorithm, Der.bits(issuerKey.rawSignature(signed)));
    return new Certificate(
        subject, issuer, serial, notBefore, notAfter, holder, KeyFiles.pem("CERTIFICATE", der));
  }

  private static X500Principal principal(String name) {
    return new X500Principal("CN=" + name + ",O=Switchback Sandbox,C=CN");
  }
}
