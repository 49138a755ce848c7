package dev.switchback.provider.wechat;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.switchback.config.Secret;
import java.security.GeneralSecurityException;
import java.security.ProviderException;
import java.util.Base64;
import java.util.Optional;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/** What WeChat Pay encrypts with the APIv3 key: callbacks' contents and its own certificates. */
final class Sealed {
  private static final int TAG_BITS = 128;

  private Sealed() {}

  /** Nothing when the key is wrong or the ciphertext damaged. */
  static Optional<byte[]> open(JsonNode sealed, Secret apiV3Key) {
    try {
      Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding");
      cipher.init(
          Cipher.DECRYPT_MODE,
          new SecretKeySpec(apiV3Key.reveal().getBytes(UTF_8), "AES"),
          new GCMParameterSpec(TAG_BITS, sealed.path("nonce").asText("").getBytes(UTF_8)));
      cipher.updateAAD(sealed.path("associated_data").asText("").getBytes(UTF_8));
      return Optional.of(
          cipher.doFinal(Base64.getDecoder().decode(sealed.path("ciphertext").asText(""))));
    } catch (GeneralSecurityException | IllegalArgumentException | ProviderException e) {
      return Optional.empty();
    }
  }
}
