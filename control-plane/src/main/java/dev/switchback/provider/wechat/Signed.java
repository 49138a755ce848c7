package dev.switchback.provider.wechat;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.switchback.provider.Rsa;
import java.io.ByteArrayOutputStream;
import java.security.PublicKey;
import java.time.Instant;
import java.util.function.UnaryOperator;

/** The signature headers, which are the same on answers and callbacks. Absent ones are empty. */
record Signed(String serial, String timestamp, String nonce, String signature) {
  static Signed from(UnaryOperator<String> header) {
    return new Signed(
        header.apply("Wechatpay-Serial"),
        header.apply("Wechatpay-Timestamp"),
        header.apply("Wechatpay-Nonce"),
        header.apply("Wechatpay-Signature"));
  }

  boolean isComplete() {
    return !serial.isEmpty()
        && !nonce.isEmpty()
        && !signature.isEmpty()
        && timestamp.matches("\\d{1,12}");
  }

  boolean isDecoy() {
    return signature.startsWith("WECHATPAY/SIGNTEST/");
  }

  boolean namesPublicKey() {
    return serial.startsWith(WechatAccount.PUBLIC_KEY_PREFIX);
  }

  Instant time() {
    return Instant.ofEpochSecond(Long.parseLong(timestamp));
  }

  boolean covers(byte[] body, PublicKey key) {
    ByteArrayOutputStream message = new ByteArrayOutputStream(body.length + 64);
    message.writeBytes((timestamp + "\n" + nonce + "\n").getBytes(UTF_8));
    message.writeBytes(body);
    message.write('\n');
    return Rsa.verifies(key, message.toByteArray(), signature);
  }
}
