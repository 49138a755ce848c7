package dev.switchback.health.probe;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.switchback.crypto.Digests;
import dev.switchback.health.probe.ProbeRequestConfig.Signing;
import java.util.HexFormat;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * The shared-secret signature over non-empty {@code k=v} pairs, sorted by name and not encoded.
 * WeChat Pay v2 appends {@code &key=SECRET} and writes upper case; Epay leaves out {@code
 * sign_type}, appends the bare secret and writes lower case.
 */
final class PairSignature {
  static final String PARAMETER = "sign";

  private PairSignature() {}

  static String of(Map<String, String> params, Signing signing) {
    boolean wechat = signing.style() == Signing.Style.WECHAT;
    Set<String> unsigned = wechat ? Set.of(PARAMETER) : Set.of(PARAMETER, "sign_type");
    String pairs =
        new TreeMap<>(params)
            .entrySet().stream()
                .filter(pair -> !pair.getValue().isEmpty() && !unsigned.contains(pair.getKey()))
                .map(pair -> pair.getKey() + "=" + pair.getValue())
                .collect(joining("&"));
    String secret = signing.secret().reveal();
    byte[] message = (pairs + (wechat ? "&key=" : "") + secret).getBytes(UTF_8);
    byte[] digest =
        switch (signing.algorithm()) {
          case MD5 -> Digests.hash("MD5", message);
          case HMAC_SHA256 -> Digests.hmacSha256(secret.getBytes(UTF_8), message);
        };
    return (wechat ? HexFormat.of().withUpperCase() : HexFormat.of()).formatHex(digest);
  }
}
