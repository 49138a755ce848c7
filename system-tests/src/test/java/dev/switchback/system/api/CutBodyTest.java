package dev.switchback.system.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.switchback.harness.Ports;
import dev.switchback.sandbox.web.Listener;
import dev.switchback.system.harness.Stack;
import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import org.junit.jupiter.api.Test;

/** A sender that dies halfway through its body is no failure of the server. */
class CutBodyTest {
  @Test
  void theDaemonNamesTheCause() throws IOException {
    try (Stack stack =
        Stack.create("admin: {tokens: {oncall: {token: secret, scope: operate}}}").startDaemon()) {
      assertThat(postHalf(stack.admin("/v1/channels/bank/degrade")))
          .startsWith("HTTP/1.1 400")
          .contains("the body ended early");
    }
  }

  @Test
  void theServersOfTheSandboxAndTheDrillRefuseIt() throws IOException {
    try (Listener listener =
        new Listener(
            new Listener.Address("127.0.0.1", "127.0.0.1", Ports.free()),
            routes -> routes.post("/", request -> request.result(request.body())))) {
      listener.open();

      assertThat(postHalf(listener.url() + "/"))
          .startsWith("HTTP/1.1 400")
          .contains("the body ended early");
    }
  }

  private static String postHalf(String url) throws IOException {
    URI uri = URI.create(url);
    String request =
        "POST %s HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer secret\r\nContent-Length: 2\r\n\r\n{"
            .formatted(uri.getPath());
    try (Socket socket = new Socket(uri.getHost(), uri.getPort())) {
      socket.setSoTimeout(10_000);
      socket.getOutputStream().write(request.getBytes(UTF_8));
      socket.shutdownOutput();
      return new String(socket.getInputStream().readAllBytes(), UTF_8);
    }
  }
}
