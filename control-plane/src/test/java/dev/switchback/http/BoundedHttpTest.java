package dev.switchback.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpRequest;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BoundedHttpTest {
  private static final String SECRET = "opensesame";

  @ParameterizedTest
  @ValueSource(
      strings = {
        "GET /?key=opensesame HTTP/1.1\r\n\r\n",
        "opensesame\r\n\r\n",
        "HTTP/1.1 opensesame\r\n\r\n",
        "HTTP/1.1 200 OK\r\n/?key=opensesame: x\r\n\r\n",
        "HTTP/1.1 200 OK\r\nContent-Length: opensesame\r\n\r\n"
      })
  void anAnswerThatIsNotHttpIsNeverQuoted(String answer) throws IOException {
    assertThat(failure("http", answer)).isEqualTo("the answer is not HTTP");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "HTTP/1.1 200 opensesame",
        "HTTP/1.1 302 Found\r\nLocation: /?key=opensesame",
        "HTTP/1.1 200 OK\r\nContent-Length: 50\r\n\r\nopensesame"
      })
  void anAnswerThatBreaksOffIsNeverQuoted(String answer) throws IOException {
    assertThat(failure("http", answer)).isEqualTo("the answer broke off");
  }

  @Test
  void ourLimitAndAFaultOfTlsOrOfTheSystemAreNamed() throws IOException {
    assertThat(failure("http", "HTTP/1.1 200 OK\r\n\r\n" + "x".repeat(101)))
        .isEqualTo("the answer is longer than 100 bytes");
    assertThat(failure("https", "HTTP/1.1 400 Bad Request\r\n\r\n"))
        .startsWith("TLS failed: ")
        .contains("plaintext");
    IOException full = new IOException("No space left on device");
    assertThat(BoundedHttp.describe(new ExecutionException(new IOException("[key=1]", full))))
        .isEqualTo("No space left on device");
  }

  private static String failure(String scheme, String answer) throws IOException {
    try (ServerSocket host = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      new Thread(() -> answerAll(host, answer)).start();
      URI url = URI.create(scheme + "://127.0.0.1:" + host.getLocalPort() + "/?key=" + SECRET);
      CompletableFuture<?> exchange =
          new BoundedHttp(null)
              .send(HttpRequest.newBuilder(url).build(), Duration.ofSeconds(30), 100);
      return BoundedHttp.describe(catchThrowable(exchange::join));
    }
  }

  /** The JDK may repeat a GET on a new connection, if it sees the first close before its error. */
  private static void answerAll(ServerSocket host, String answer) {
    while (!host.isClosed()) {
      try (Socket client = host.accept()) {
        assertThat(client.getInputStream().read()).isNotNegative();
        client.getOutputStream().write(answer.getBytes(UTF_8));
        client.shutdownOutput();
        client.getInputStream().transferTo(OutputStream.nullOutputStream());
      } catch (IOException expected) {
        // The client hung up, or the test is over.
      }
    }
  }
}
