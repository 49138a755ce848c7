package dev.switchback.sandbox.wechat;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.switchback.sandbox.channel.Fault;
import dev.switchback.sandbox.channel.Faults;
import dev.switchback.sandbox.keys.Hashes;
import dev.switchback.sandbox.web.Json;
import io.javalin.http.Context;
import java.security.GeneralSecurityException;
import java.time.Instant;
import java.util.Base64;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/** The platform's side of API v3's signatures and encryption. */
final class WechatSigning {
  private static final String SCHEME = "WECHATPAY2-SHA256-RSA2048";
  private static final Pattern PARAMETER = Pattern.compile("(\\w+)=\"([^\"]*)\"");
  private static final String DECOY_PREFIX = "WECHATPAY/SIGNTEST/";
  private static final long TOLERANCE_SECONDS = 300;

  private final WechatKeys keys;
  private final Faults faults;

  WechatSigning(WechatKeys keys, Faults faults) {
    this.keys = keys;
    this.faults = faults;
  }

  /** Why the request's signature is refused, if it is. */
  Optional<String> objection(Context request, Instant now) {
    String header = String.valueOf(request.header("Authorization"));
    if (!header.startsWith(SCHEME + " ")) {
      return Optional.of("Http头Authorization值格式错误");
    }
    Map<String, String> given = new HashMap<>();
    PARAMETER.matcher(header).results().forEach(one -> given.put(one.group(1), one.group(2)));
    if (!WechatPay.MERCHANT_ID.equals(given.get("mchid"))
        || !keys.merchantSerial().equals(given.get("serial_no"))) {
      return Optional.of("商户证书序列号有误");
    }
    String timestamp = given.getOrDefault("timestamp", "");
    if (!timestamp.matches("\\d{1,12}")
        || Math.abs(now.getEpochSecond() - Long.parseLong(timestamp)) > TOLERANCE_SECONDS) {
      return Optional.of("Http头Authorization中的timestamp与发起请求的时间不得超过5分钟");
    }
    String query = request.queryString();
    byte[] message =
        lines(
            request.method().name(),
            request.path() + (query == null ? "" : "?" + query),
            timestamp,
            given.getOrDefault("nonce_str", ""),
            new String(request.bodyAsBytes(), UTF_8));
    return keys.merchantKey().verifies(message, given.getOrDefault("signature", ""))
        ? Optional.empty()
        : Optional.of("签名错误，请检查后再试");
  }

  /** The headers of an answer or a callback with this body. */
  Map<String, String> headers(byte[] body, Instant at, String requestedSerial) {
    WechatKeys.Signer signer = keys.signerFor(requestedSerial);
    String timestamp = Long.toString(at.getEpochSecond());
    String nonce = Hashes.random();
    String signed = faults.strikes(Fault.BAD_SIGNATURE) ? "other" : new String(body, UTF_8);
    String signature = signer.key().sign(lines(timestamp, nonce, signed));
    if (faults.strikes(Fault.DECOY)) {
      signature = DECOY_PREFIX + signature.substring(DECOY_PREFIX.length());
    }
    return Map.of(
        "Request-ID", Hashes.random(),
        "Wechatpay-Serial", signer.serial(),
        "Wechatpay-Timestamp", timestamp,
        "Wechatpay-Nonce", nonce,
        "Wechatpay-Signature", signature,
        "Wechatpay-Signature-Type", SCHEME);
  }

  ObjectNode encrypt(String plaintext, String associatedData) {
    String nonce = Hashes.random().substring(0, 12);
    try {
      Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding");
      cipher.init(
          Cipher.ENCRYPT_MODE,
          new SecretKeySpec(keys.apiV3Key().getBytes(UTF_8), "AES"),
          new GCMParameterSpec(128, nonce.getBytes(UTF_8)));
      cipher.updateAAD(associatedData.getBytes(UTF_8));
      byte[] ciphertext = cipher.doFinal(plaintext.getBytes(UTF_8));
      return Json.object()
          .put("algorithm", "AEAD_AES_256_GCM")
          .put("ciphertext", Base64.getEncoder().encodeToString(ciphertext))
          .put("associated_data", associatedData)
          .put("nonce", nonce);
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  private static byte[] lines(String... lines) {
    return (String.join("\n", lines) + "\n").getBytes(UTF_8);
  }
}
