package dev.switchback.sandbox.keys;

import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.Signature;
import java.security.SignatureException;
import java.util.Base64;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** An RSA key pair that signs and verifies with SHA-256. */
public record RsaKey(KeyPair pair) {
  private static final String ALGORITHM = "SHA256withRSA";
  private static final Map<String, RsaKey> BY_ROLE = new ConcurrentHashMap<>();

  /** Generated once per process, since that takes longer than all the rest of a start. */
  public static RsaKey of(String role) {
    return BY_ROLE.computeIfAbsent(role, unused -> generate());
  }

  private static RsaKey generate() {
    try {
      KeyPairGenerator generator = KeyPairGenerator.getInstance("RSA");
      generator.initialize(2048);
      return new RsaKey(generator.generateKeyPair());
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  byte[] rawSignature(byte[] message) {
    try {
      Signature signer = Signature.getInstance(ALGORITHM);
      signer.initSign(pair.getPrivate());
      signer.update(message);
      return signer.sign();
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  public String sign(byte[] message) {
    return Base64.getEncoder().encodeToString(rawSignature(message));
  }

  public boolean verifies(byte[] message, String signature) {
    try {
      Signature verifier = Signature.getInstance(ALGORITHM);
      verifier.initVerify(pair.getPublic());
      verifier.update(message);
      return verifier.verify(Base64.getDecoder().decode(signature));
    } catch (SignatureException | IllegalArgumentException malformed) {
      return false;
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  public String privatePem() {
    return KeyFiles.pem("PRIVATE KEY", pair.getPrivate().getEncoded());
  }

  public String publicPem() {
    return KeyFiles.pem("PUBLIC KEY", pair.getPublic().getEncoded());
  }
}
