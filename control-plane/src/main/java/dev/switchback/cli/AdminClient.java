package dev.switchback.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.switchback.Refusal;
import dev.switchback.config.AdminConfig;
import dev.switchback.config.Config;
import dev.switchback.http.BoundedHttp;
import dev.switchback.json.Json;
import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.concurrent.CompletionException;

/** Calls the daemon's API with the admin token. */
final class AdminClient {
  private static final Duration TIMEOUT = Duration.ofSeconds(90);
  private static final int MAX_ANSWER_BYTES = 64 << 20;

  private final AdminConfig admin;
  private final BoundedHttp http = new BoundedHttp(null);

  AdminClient(Config config) {
    admin = config.admin();
  }

  JsonNode get(String path) {
    return send(request(path).GET());
  }

  JsonNode post(String path, Object body) {
    return send(
        request(path)
            .header("Content-Type", "application/json")
            .POST(HttpRequest.BodyPublishers.ofString(Json.write(body))));
  }

  private HttpRequest.Builder request(String path) {
    return HttpRequest.newBuilder(URI.create(admin.url() + path))
        .header("Authorization", "Bearer " + admin.token().reveal());
  }

  private JsonNode send(HttpRequest.Builder request) {
    HttpResponse<byte[]> answer;
    try {
      answer = http.send(request.build(), TIMEOUT, MAX_ANSWER_BYTES).join();
    } catch (CompletionException e) {
      throw new Refusal(
          "no answer from the daemon at " + admin.url() + ": " + BoundedHttp.describe(e), e);
    }
    if (!answer.headers().firstValue("Content-Type").orElse("").contains("json")) {
      throw new Refusal(
          admin.url() + " answered " + answer.statusCode() + ", but not as the daemon does");
    }
    JsonNode body = Json.tree(new String(answer.body(), UTF_8));
    if (answer.statusCode() >= 400) {
      throw new Refusal(body.path("detail").asText());
    }
    return body;
  }
}
