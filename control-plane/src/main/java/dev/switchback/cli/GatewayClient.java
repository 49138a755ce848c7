package dev.switchback.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.switchback.Refusal;
import dev.switchback.config.Config;
import dev.switchback.http.BoundedHttp;
import dev.switchback.json.Json;
import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.concurrent.CompletionException;

/** Calls this node's gateway, with the key that it shares with the daemon. */
final class GatewayClient {
  private static final Duration TIMEOUT = Duration.ofSeconds(10);
  private static final int MAX_ANSWER_BYTES = 1 << 20;

  private final Config config;

  GatewayClient(Config config) {
    this.config = config;
  }

  JsonNode post(String path, Object body) {
    String url = "http://" + config.gateway().listen().reachable();
    HttpRequest request =
        HttpRequest.newBuilder(URI.create(url + path))
            .header("Authorization", "Bearer " + config.admin().gatewayKey())
            .header("Content-Type", "application/json")
            .POST(HttpRequest.BodyPublishers.ofString(Json.write(body)))
            .build();
    HttpResponse<byte[]> answer;
    try {
      answer = new BoundedHttp(null).send(request, TIMEOUT, MAX_ANSWER_BYTES).join();
    } catch (CompletionException e) {
      throw new Refusal(
          "no answer from the gateway at %s: %s; it must be running"
              .formatted(url, BoundedHttp.describe(e)),
          e);
    }
    if (!answer.headers().firstValue("Content-Type").orElse("").contains("json")) {
      throw new Refusal(url + " answered " + answer.statusCode() + ", but not as the gateway does");
    }
    JsonNode document = Json.tree(new String(answer.body(), UTF_8));
    if (answer.statusCode() != 200) {
      throw new Refusal(document.path("detail").asText(url + " answered " + answer.statusCode()));
    }
    return document;
  }
}
