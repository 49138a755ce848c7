package dev.switchback.system.gateway;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.switchback.system.harness.Answer;
import dev.switchback.system.harness.Http;
import dev.switchback.system.harness.Reply;
import dev.switchback.system.harness.Stack;
import java.io.IOException;
import java.net.Socket;
import java.util.List;
import java.util.stream.Stream;

/** Requests and answers written out by hand. Each request has a connection, and so any worker. */
final class Wire {
  private Wire() {}

  static String head(String method, String target, String... headerLines) {
    StringBuilder head = new StringBuilder(method + " " + target + " HTTP/1.1\r\nHost: shop\r\n");
    Stream.of(headerLines).forEach(line -> head.append(line).append("\r\n"));
    return head + "\r\n";
  }

  static Answer send(Stack node, String method, String target, String... headerLines) {
    return Http.raw(node.gatewayPort(), head(method, target, headerLines));
  }

  /** Sends an ASCII body in chunks of the given size. */
  static Answer postChunked(Stack node, String target, String type, String body, int size) {
    StringBuilder request =
        new StringBuilder(
            head("POST", target, "Content-Type: " + type, "Transfer-Encoding: chunked"));
    for (int at = 0; at < body.length(); at += size) {
      String chunk = body.substring(at, Math.min(body.length(), at + size));
      request.append("%x\r\n%s\r\n".formatted(chunk.length(), chunk));
    }
    return Http.raw(node.gatewayPort(), request + "0\r\n\r\n");
  }

  static List<String> channels(Stack node, String target, int requests) {
    return Stream.generate(() -> send(node, "POST", target))
        .limit(requests)
        .map(Wire::channel)
        .toList();
  }

  static String channel(Answer answer) {
    assertThat(answer.status()).as(answer.text()).isEqualTo(200);
    return answer.header("X-Payment-Channel");
  }

  static void assertProblem(Answer answer, int status, String code) {
    assertThat(answer.status()).as(answer.toString()).isEqualTo(status);
    assertThat(answer.header("Content-Type")).isEqualTo("application/problem+json");
    assertThat(answer.json().path("code").asText()).isEqualTo(code);
  }

  static Socket open(Stack node, String request) throws IOException {
    Socket socket = Http.connect(node.gatewayPort());
    socket.getOutputStream().write(bytes(request));
    return socket;
  }

  /** All that the gateway sends until it closes the connection. */
  static String transcript(Stack node, String request) throws IOException {
    try (Socket socket = open(node, request)) {
      return new String(socket.getInputStream().readAllBytes(), ISO_8859_1);
    }
  }

  /** The backend sends exactly this, and closes. */
  static Reply literally(String answer) {
    return Reply.raw(out -> out.write(bytes(answer)));
  }

  static byte[] bytes(String text) {
    return text.getBytes(ISO_8859_1);
  }
}
