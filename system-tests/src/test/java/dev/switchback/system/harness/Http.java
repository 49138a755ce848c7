package dev.switchback.system.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.switchback.harness.Unchecked;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** A client for tests. Headers are given as name, value, name, value. */
public final class Http {
  private static volatile HttpClient client = newClient();

  private Http() {}

  /** For when a server is about to close its idle connections, and a POST on one would fail. */
  static void leaveOpenConnections() {
    client = newClient();
  }

  private static HttpClient newClient() {
    return HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  }

  public static Answer get(String url, String... headers) {
    return send("GET", url, new byte[0], headers);
  }

  /** The body is JSON unless a Content-Type is given. */
  public static Answer post(String url, String body, String... headers) {
    return send("POST", url, body.getBytes(UTF_8), typed(headers));
  }

  public static CompletableFuture<Answer> postAsync(String url, String body, String... headers) {
    return client
        .sendAsync(
            request("POST", url, body.getBytes(UTF_8), typed(headers)),
            HttpResponse.BodyHandlers.ofByteArray())
        .thenApply(Http::answer);
  }

  public static Answer send(String method, String url, byte[] body, String... headers) {
    HttpRequest request = request(method, url, body, headers);
    return answer(
        Unchecked.get(() -> client.send(request, HttpResponse.BodyHandlers.ofByteArray())));
  }

  /** A connection whose reads give up, so that a test cannot hang on it. */
  public static Socket connect(int port) throws IOException {
    Socket socket = new Socket(InetAddress.getLoopbackAddress(), port);
    socket.setSoTimeout((int) Eventually.PATIENCE.toMillis());
    return socket;
  }

  /** Sends exactly this text, on a connection of its own. */
  public static Answer raw(int port, String request) {
    return Unchecked.get(
        () -> {
          try (Socket socket = connect(port)) {
            socket.getOutputStream().write(request.getBytes(UTF_8));
            return new Answer(HttpMessage.read(new BufferedInputStream(socket.getInputStream())));
          }
        });
  }

  private static String[] typed(String... headers) {
    if (Arrays.stream(headers).anyMatch("Content-Type"::equalsIgnoreCase)) {
      return headers;
    }
    String[] all = Arrays.copyOf(headers, headers.length + 2);
    all[headers.length] = "Content-Type";
    all[headers.length + 1] = "application/json";
    return all;
  }

  private static HttpRequest request(String method, String url, byte[] body, String... headers) {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(URI.create(url))
            .timeout(Eventually.PATIENCE.multipliedBy(2))
            .method(method, HttpRequest.BodyPublishers.ofByteArray(body));
    return (headers.length == 0 ? request : request.headers(headers)).build();
  }

  private static Answer answer(HttpResponse<byte[]> response) {
    List<Map.Entry<String, String>> headers =
        response.headers().map().entrySet().stream()
            .flatMap(named -> named.getValue().stream().map(one -> Map.entry(named.getKey(), one)))
            .toList();
    return new Answer(
        new HttpMessage("HTTP/1.1 " + response.statusCode(), headers, response.body()));
  }
}
