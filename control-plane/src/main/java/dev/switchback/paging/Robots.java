package dev.switchback.paging;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.switchback.Refusal;
import dev.switchback.crypto.Digests;
import dev.switchback.http.BoundedHttp;
import dev.switchback.json.Json;
import dev.switchback.paging.PagingConfig.Robot;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.URLEncoder;
import java.time.Instant;
import java.util.Base64;
import java.util.Map;

/** Speaks to the chat robots that want each message signed, which Alertmanager cannot do. */
final class Robots {
  private final JsonPost post;

  Robots(BoundedHttp http) {
    post = new JsonPost(http);
  }

  /**
   * Delivers one message.
   *
   * @throws Refusal unless the robot says that it took the message
   */
  void send(Robot robot, Notification notification, Instant now) {
    switch (robot.type()) {
      case DINGTALK -> dingTalk(robot, notification.text(), now);
      case FEISHU -> feishu(robot, notification.text(), now);
    }
  }

  /** Milliseconds, and the secret is the key. */
  private void dingTalk(Robot robot, String text, Instant now) {
    String secret = robot.secret().reveal();
    String sign = signature(secret, now.toEpochMilli() + "\n" + secret);
    String url = robot.url().reveal();
    URI signed =
        URI.create(
            url
                + (url.contains("?") ? "&" : "?")
                + ("timestamp=" + now.toEpochMilli())
                + ("&sign=" + URLEncoder.encode(sign, UTF_8)));
    Object message = Map.of("msgtype", "text", "text", Map.of("content", text));
    requireZero("DingTalk", post.send("DingTalk", signed, message), "errcode");
  }

  /** Seconds, and the text to sign is itself the key, over an empty message. */
  private void feishu(Robot robot, String text, Instant now) {
    String timestamp = String.valueOf(now.getEpochSecond());
    Object message =
        Map.ofEntries(
            Map.entry("timestamp", timestamp),
            Map.entry("sign", signature(timestamp + "\n" + robot.secret().reveal(), "")),
            Map.entry("msg_type", "text"),
            Map.entry("content", Map.of("text", text)));
    requireZero("Feishu", post.send("Feishu", URI.create(robot.url().reveal()), message), "code");
  }

  private static String signature(String key, String message) {
    return Base64.getEncoder()
        .encodeToString(Digests.hmacSha256(key.getBytes(UTF_8), message.getBytes(UTF_8)));
  }

  /** Both report errors inside an HTTP 200. */
  private static void requireZero(String receiver, String answer, String field) {
    JsonNode code;
    try {
      code = Json.tree(answer).path(field);
    } catch (UncheckedIOException e) {
      throw new Refusal(receiver + " did not answer in JSON", e);
    }
    if (!code.asText().equals("0")) {
      throw new Refusal(receiver + " refused the message with " + field + " " + code.asLong(-1));
    }
  }
}
