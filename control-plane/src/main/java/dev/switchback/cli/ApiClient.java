package dev.switchback.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.switchback.Refusal;
import dev.switchback.daemon.Config;
import dev.switchback.http.AdminConfig;
import dev.switchback.http.BoundedHttp;
import dev.switchback.json.Json;
import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.concurrent.CompletionException;

/** Calls the daemon with the admin token, or this node's gateway with the key that they share. */
final class ApiClient {
  private record Limits(Duration timeout, int answerBytes) {}

  private static final Limits DAEMON = new Limits(Duration.ofSeconds(90), 64 << 20);
  private static final Limits GATEWAY = new Limits(Duration.ofSeconds(10), 1 << 20);

  private final String part;
  private final String url;
  private final String bearer;
  private final Limits limits;
  private final BoundedHttp http = new BoundedHttp(null);

  private ApiClient(String part, String url, String bearer, Limits limits) {
    this.part = part;
    this.url = url;
    this.bearer = bearer;
    this.limits = limits;
  }

  static ApiClient daemon(Config config) {
    AdminConfig admin = config.admin();
    return new ApiClient("daemon", admin.url().toString(), admin.token().reveal(), DAEMON);
  }

  static ApiClient gateway(Config config) {
    String url = "http://" + config.gateway().listen().reachable();
    return new ApiClient("gateway", url, config.admin().gatewayKey(), GATEWAY);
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
    return HttpRequest.newBuilder(URI.create(url + path))
        .header("Authorization", "Bearer " + bearer);
  }

  private JsonNode send(HttpRequest.Builder request) {
    HttpResponse<byte[]> answer;
    try {
      answer = http.send(request.build(), limits.timeout(), limits.answerBytes()).join();
    } catch (CompletionException e) {
      throw new Refusal(
          "no answer from the %s at %s: %s; it must be running"
              .formatted(part, url, BoundedHttp.describe(e)),
          e);
    }
    String answered = url + " answered " + answer.statusCode();
    if (!answer.headers().firstValue("Content-Type").orElse("").contains("json")) {
      throw new Refusal(answered + ", but not as the " + part + " does");
    }
    JsonNode body = Json.tree(new String(answer.body(), UTF_8));
    if (answer.statusCode() / 100 != 2) {
      throw new Refusal(body.path("detail").asText(answered));
    }
    return body;
  }
}
