package dev.switchback.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import dev.switchback.Refusal;
import dev.switchback.daemon.Config;
import dev.switchback.http.AdminConfig;
import dev.switchback.http.BoundedHttp;
import dev.switchback.http.Download;
import dev.switchback.json.Json;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.net.HttpURLConnection;
import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletionException;
import java.util.function.Consumer;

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

  /**
   * Hands on CSV of any length as it arrives. Only this client of the JDK has a timeout for each
   * read, so that a silent daemon is noticed and a long download is not cut. Returns the daemon's
   * warning about the file, if it has one.
   */
  Optional<String> download(String path, Consumer<String> piece) {
    HttpURLConnection connection;
    try {
      connection = (HttpURLConnection) URI.create(url + path).toURL().openConnection();
      connection.setRequestProperty("Authorization", "Bearer " + bearer);
      connection.setInstanceFollowRedirects(false);
      connection.setConnectTimeout(Math.toIntExact(limits.timeout().toMillis()));
      connection.setReadTimeout(connection.getConnectTimeout());
      int status = connection.getResponseCode();
      String type = requireNonNullElse(connection.getContentType(), "");
      if (status != 200 || !type.startsWith("text/csv")) {
        InputStream body =
            requireNonNullElse(connection.getErrorStream(), InputStream.nullInputStream());
        throw refusal(status, Json.treeOrMissing(body.readNBytes(limits.answerBytes())));
      }
    } catch (IOException e) {
      throw noAnswer(e);
    }
    try (Reader text = new InputStreamReader(connection.getInputStream(), UTF_8)) {
      char[] buffer = new char[1 << 16];
      for (int length = text.read(buffer); length >= 0; length = text.read(buffer)) {
        piece.accept(new String(buffer, 0, length));
      }
      return Optional.ofNullable(connection.getHeaderField(Download.WARNING));
    } catch (IOException e) {
      throw new Refusal(
          "the output is incomplete: the %s's answer broke off; its log may say why"
              .formatted(part),
          e);
    }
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
      throw noAnswer(e);
    }
    if (!answer.headers().firstValue("Content-Type").orElse("").contains("json")) {
      throw refusal(answer.statusCode(), MissingNode.getInstance());
    }
    JsonNode body = Json.tree(new String(answer.body(), UTF_8));
    if (answer.statusCode() / 100 != 2) {
      throw refusal(answer.statusCode(), body);
    }
    return body;
  }

  private Refusal noAnswer(Exception cause) {
    return new Refusal(
        "no answer from the %s at %s: %s; it must be running"
            .formatted(part, url, BoundedHttp.describe(cause)),
        cause);
  }

  private Refusal refusal(int status, JsonNode body) {
    String answered = url + " answered " + status;
    return new Refusal(
        body.isMissingNode()
            ? answered + ", but not as the " + part + " does"
            : body.path("detail").asText(answered));
  }
}
