package dev.switchback.outbox;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.switchback.crypto.Digests;
import java.util.Base64;
import java.util.List;
import java.util.stream.Collectors;

/** The {@code webhook-signature} header of Standard Webhooks: one signature for each key. */
final class WebhookSignature {
  private WebhookSignature() {}

  static String of(List<byte[]> keys, String id, long unixSeconds, String body) {
    byte[] content = (id + "." + unixSeconds + "." + body).getBytes(UTF_8);
    return keys.stream()
        .map(key -> "v1," + Base64.getEncoder().encodeToString(Digests.hmacSha256(key, content)))
        .collect(Collectors.joining(" "));
  }
}
