package dev.switchback.system.gateway;

import static dev.switchback.system.gateway.Wire.assertProblem;
import static dev.switchback.system.gateway.Wire.bytes;
import static dev.switchback.system.gateway.Wire.head;
import static dev.switchback.system.gateway.Wire.literally;
import static dev.switchback.system.gateway.Wire.send;
import static dev.switchback.system.harness.Eventually.consistently;
import static dev.switchback.system.harness.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.switchback.harness.Ports;
import dev.switchback.system.harness.Answer;
import dev.switchback.system.harness.Backend;
import dev.switchback.system.harness.Eventually;
import dev.switchback.system.harness.Http;
import dev.switchback.system.harness.Received;
import dev.switchback.system.harness.Reply;
import dev.switchback.system.harness.Samples;
import dev.switchback.system.harness.Stack;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** An answer means the same whether proxy_pass or the gateway's own client fetched it. */
class OutcomesTest {
  enum Way {
    ROUTED,
    WITH_A_DEAD_SERVER,
    GUARDED,
    READ_FIRST
  }

  private static final String SETTINGS =
      """
      gateway: {timeout: 2s, live_health: false, workers: 1}
      redis: {timeout: 20s}
      channels: {first: {}, second: {priority: 2}}
      outcomes:
        - {match: {status: 200, headers: {X-Result: unsent}}, payment: not_sent}
        - {match: {status: 503}, payment: not_sent}
        - {match: {status: 201, fields: {code: SLOW}}, health: failure}
      """;

  @AutoClose private static final Stack ROUTED = Stack.create(SETTINGS).start();

  @AutoClose
  private static final Stack WITH_A_DEAD_SERVER =
      Stack.create(SETTINGS)
          .configure(
              "gateway: {backend: ['$BACKEND', 'http://127.0.0.1:%d']}".formatted(Ports.free()))
          .startGateway();

  @AutoClose
  private static final Stack READ_FIRST =
      Stack.create(SETTINGS)
          .configure(
              """
              outcomes:
                - {match: {status: 200, headers: {X-Result: unsent}}, payment: not_sent}
                - {match: {status: 503}, payment: not_sent}
                - {match: {status: 201, fields: {code: SLOW}}, health: failure}
                - {match: {status: 200, fields: {code: UNSENT}}, payment: not_sent}
                - {match: {status: 200, fields: {code: ERROR}}, payment: unknown}
              """)
          .startGateway();

  private static Stack stack(Way way) {
    return switch (way) {
      case ROUTED, GUARDED -> ROUTED;
      case WITH_A_DEAD_SERVER -> WITH_A_DEAD_SERVER;
      case READ_FIRST -> READ_FIRST;
    };
  }

  private static void firstAnswers(Way way, Reply reply) {
    Backend backend = stack(way).backend();
    backend.clear();
    backend.answer(
        request -> request.channel().equals("first") ? reply : Reply.status(200).body("second"));
  }

  private static String key(Way way) {
    return (way == Way.GUARDED ? "Idempotency-Key: " : "X-Note: ") + UUID.randomUUID();
  }

  private static Answer put(Way way, String body) {
    return Http.raw(
        stack(way).gatewayPort(),
        head("PUT", "/pay?sign=secret", key(way), "Content-Length: " + body.length()) + body);
  }

  private static double attempts(Way way, String outcome) {
    return Samples.sum(
        stack(way).gatewayMetrics(),
        "switchback_requests_total{channel=\"first\",outcome=\"%s\"}".formatted(outcome));
  }

  @ParameterizedTest
  @EnumSource
  void notSentMovesTheWholeRequestToTheNextChannel(Way way) {
    double before = attempts(way, "not_sent");
    List<Reply> refusals =
        List.of(
            Reply.status(421).body("unsent"),
            Reply.status(503),
            Reply.status(200).header("X-Result", "unsent").header("Set-Cookie", "a=1"));
    for (Reply refusal : refusals) {
      for (String body : List.of("", "0123456789".repeat(6000), "0123456789".repeat(30_000))) {
        firstAnswers(way, refusal);

        Answer answer = put(way, body);

        assertThat(answer.text()).isEqualTo("second");
        assertThat(answer.headers("X-Payment-Channel")).containsExactly("second");
        assertThat(answer.headers("Set-Cookie")).isEmpty();
        assertThat(stack(way).backend().received())
            .allMatch(request -> request.text().equals(body))
            .map(Received::toString)
            .containsExactly("PUT /pay?sign=secret via first", "PUT /pay?sign=secret via second");
      }
    }
    assertThat(attempts(way, "not_sent")).isEqualTo(before + 9);
  }

  @ParameterizedTest
  @EnumSource
  void anyOtherAnswerReachesTheClientWholeAndIsNeverSentAgain(Way way) {
    for (String row :
        List.of(
            "502 - UNKNOWN",
            "504 - UNKNOWN",
            "500 - UNKNOWN",
            "400 - UNKNOWN",
            "413 - -",
            "402 - -",
            "421 PENDING PENDING",
            "421 perhaps UNKNOWN",
            "503 FAILED FAILED")) {
      String[] cell = row.split(" ", 3);
      Reply reply = Reply.status(Integer.parseInt(cell[0])).body("the service's own");
      firstAnswers(way, cell[1].equals("-") ? reply : reply.header("x-payment-status", cell[1]));

      Answer answer = put(way, "{}");

      assertThat(answer.status()).as(row).hasToString(cell[0]);
      assertThat(answer.text()).as(row).isEqualTo("the service's own");
      assertThat(answer.headers("X-Payment-Status"))
          .as(row)
          .isEqualTo(cell[2].equals("-") ? List.of() : List.of(cell[2]));
      assertThat(stack(way).backend().received()).as(row).hasSize(1);
    }
  }

  @ParameterizedTest
  @EnumSource
  void aKeptConnectionThatBreaksIsNoReasonToSendAgain(Way way) {
    firstAnswers(way, Reply.status(200));
    put(way, "{}");
    firstAnswers(way, Reply.drop());

    Answer answer = put(way, "{}");

    assertProblem(answer, 502, "backend_broke_off");
    assertThat(answer.header("X-Payment-Status")).isEqualTo("UNKNOWN");
    assertThat(stack(way).backend().received()).hasSize(1);
  }

  @ParameterizedTest
  @EnumSource
  void aBackendThatIsDownCostsNothingButA503(Way way) {
    Backend backend = stack(way).backend();
    backend.stop();
    try {
      // The worker has met the close of its kept connections once it has answered something else.
      send(stack(way), "GET", "/_switchback/ready");
      assertProblem(put(way, "{}"), 503, "no_channel");
      eventually(() -> assertThat(stack(way).gatewayLog()).contains("connection refused"));
    } finally {
      backend.resume();
    }
  }

  @ParameterizedTest
  @EnumSource
  void allAttemptsShareOneDeadlineAndNoLogHoldsTheQuery(Way way) throws IOException {
    Backend backend = stack(way).backend();
    backend.clear();
    backend.answer(
        request ->
            request.channel().equals("first")
                ? Reply.status(421).after(Duration.ofMillis(1200))
                : Reply.status(200).after(Duration.ofMillis(1400)));

    Answer answer = put(way, "{}");

    assertProblem(answer, 504, "backend_timeout");
    assertThat(answer.header("X-Payment-Status")).isEqualTo("UNKNOWN");
    assertThat(answer.header("X-Payment-Channel")).isEqualTo("second");
    assertThat(backend.received().stream().map(one -> one.header("X-Request-Deadline")).distinct())
        .hasSize(1);
    assertProblem(
        send(stack(way), "PUT", "/?sign=secret", "Content-Length: 9999999"), 413, "body_too_large");
    firstAnswers(way, Reply.drop());
    assertProblem(put(way, "x".repeat(200_000)), 502, "backend_broke_off");
    Path accessLog = stack(way).dir().resolve("data/access.log");
    eventually(
        () ->
            assertThat(accessLog)
                .content()
                .contains("\"status\":413", "\"status\":504", "\"status\":502"));
    assertThat(Files.readString(accessLog) + stack(way).gatewayLog()).doesNotContain("secret");
  }

  @ParameterizedTest
  @EnumSource
  void aFieldOfTheAnswerCountsAgainstTheChannel(Way way) {
    double before = attempts(way, "failure");
    firstAnswers(
        way, Reply.json(201, "{\"pad\":\"" + "x".repeat(200_000) + "\",\"code\":\"SLOW\"}"));

    assertThat(put(way, "{}").status()).isEqualTo(201);

    assertThat(attempts(way, "failure")).isEqualTo(before + 1);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "HTTP/1.1 200 OK\r\nConnection: close\r\nTransfer-Encoding: chunked\r\n\r\n2;x=y\r\npa\r\n2\r\nid\r\n0\r\nX-Sum: 1\r\n\r\n",
        "HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 103 Hints\r\nLink: a\r\n\r\nHTTP/1.1 200 OK\r\n\r\npaid",
        "HTTP/1.0 200 OK\r\n\r\npaid",
        "HTTP/1.1 200\nconnection:close\ncontent-length:4\n\npaid"
      })
  void theOwnClientReadsEveryWayOfFramingAnAnswer(String raw) {
    firstAnswers(Way.GUARDED, literally(raw));

    Answer answer = put(Way.GUARDED, "{}");

    assertThat(answer.status()).isEqualTo(200);
    assertThat(answer.text()).isEqualTo("paid");
    assertThat(answer.header("Link")).isNull();
  }

  @ParameterizedTest
  @EnumSource
  void headersPassAlikeEitherWay(Way way) {
    firstAnswers(way, Reply.status(200).header("ETag", "\"new\"").body("x".repeat(3 << 20)));

    Answer answer =
        send(
            stack(way),
            "POST",
            "/",
            key(way),
            "X-Item: 1",
            "x-item: 2",
            "X-Item: 3",
            "app_id: 7",
            "If-None-Match: *",
            "X-Payment-Channel: forged",
            "X_Payment_Channel: forged",
            "Trailer: forged");

    assertThat(answer.status()).isEqualTo(200);
    assertThat(answer.body()).hasSize(3 << 20);
    Received request = stack(way).backend().received().get(0);
    assertThat(request.headers("X-Item")).containsExactly("1", "2", "3");
    assertThat(request.allHeaders())
        .contains(
            Map.entry("app_id", "7"), Map.entry("If-None-Match", "*"), Map.entry("Host", "shop"))
        .noneMatch(line -> line.getValue().equals("forged"));
  }

  @Test
  void aFieldCanMoveARoutedRequestOnOrMarkItUnknown() {
    firstAnswers(Way.READ_FIRST, Reply.json(200, "{\"code\":\"UNSENT\"}"));
    assertThat(put(Way.READ_FIRST, "{}").text()).isEqualTo("second");

    firstAnswers(Way.READ_FIRST, Reply.json(200, "{\"code\":\"ERROR\"}"));
    assertThat(put(Way.READ_FIRST, "{}").header("X-Payment-Status")).isEqualTo("UNKNOWN");
  }

  @ParameterizedTest
  @EnumSource
  void anAnswerThatBreaksOffOrTricklesIsAFailureAndNeverLooksWhole(Way way) throws IOException {
    String start = "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n4\r\npaid\r\n";
    Reply notHttp = literally("SSH-2.0-OpenSSH\r\n");
    Reply trickle =
        Reply.raw(
            out -> {
              out.write(bytes(start));
              while (true) {
                out.write(bytes("1\r\nx\r\n"));
                Thread.sleep(20);
              }
            });
    for (Reply reply : List.of(literally(start), trickle, notHttp)) {
      double before = attempts(way, "failure");
      firstAnswers(way, reply);

      String transcript =
          Wire.transcript(stack(way), head("PUT", "/pay", key(way), "Connection: close"));

      if (way == Way.GUARDED || way == Way.READ_FIRST) {
        assertThat(transcript).startsWith("HTTP/1.1 50").contains("X-Payment-Status: UNKNOWN");
      } else if (reply == notHttp) {
        assertThat(transcript).isEmpty();
      } else {
        assertThat(transcript).contains("paid").doesNotEndWith("0\r\n\r\n");
      }
      eventually(() -> assertThat(attempts(way, "failure")).isEqualTo(before + 1));
      assertThat(stack(way).backend().received()).hasSize(1);
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"ROUTED", "WITH_A_DEAD_SERVER"})
  void aClientThatReadsSlowlyOrLeavesIsNoFaultOfTheChannels(Way way) throws IOException {
    int size = 32 << 20;
    double failures = attempts(way, "failure");
    double successes = attempts(way, "success");
    firstAnswers(way, Reply.status(200).body(new byte[size]));

    try (Socket leaving = Wire.open(stack(way), head("GET", "/export"))) {
      assertThat(leaving.getInputStream().read()).isEqualTo('H');
    }
    try (Socket slow = Wire.open(stack(way), head("GET", "/export", "Connection: close"))) {
      consistently(
          Duration.ofMillis(2300), () -> assertThat(attempts(way, "failure")).isEqualTo(failures));
      assertThat(slow.getInputStream().transferTo(OutputStream.nullOutputStream()))
          .isGreaterThan(size);
    }
    assertThat(attempts(way, "success")).isEqualTo(successes + 2);
  }

  @Test
  void aClientIsToldThatItsConnectionEndsAfterAFailover() throws IOException {
    firstAnswers(Way.ROUTED, Reply.status(421));

    assertThat(Wire.transcript(ROUTED, head("GET", "/")))
        .contains("Connection: close")
        .endsWith("second");
  }

  @ParameterizedTest
  @EnumSource
  void whenNoChannelTakesItTheClientGetsNothingOfTheirAnswers(Way way) {
    stack(way)
        .backend()
        .answer(
            request ->
                Reply.status(421)
                    .header("Set-Cookie", "a=1")
                    .header("Content-Encoding", "gzip")
                    .body(new byte[200_000]));

    Answer answer = put(way, "{}");

    assertProblem(answer, 503, "no_channel");
    assertThat(answer.header("Retry-After")).isEqualTo("1");
    assertThat(List.of("Set-Cookie", "Content-Encoding", "X-Payment-Channel"))
        .allMatch(name -> answer.header(name) == null);
  }

  @Test
  void aBackendThatSendsEarlyHintsIsReadByTheOwnClientFromThenOn() throws IOException {
    try (Stack stack = Stack.create("gateway: {workers: 1}").startGateway()) {
      stack
          .backend()
          .answer(request -> literally("HTTP/1.1 103 Hints\r\n\r\nHTTP/1.0 201 Made\r\n\r\n"));
      Wire.transcript(stack, head("POST", "/", "Connection: close"));

      assertThat(send(stack, "POST", "/").status()).isEqualTo(201);
    }
  }

  @Test
  void eightChannelsAreAllTriedEvenForAChunkedBody() {
    try (Stack stack =
        Stack.create("channels: {a: {}, b: {}, c: {}, d: {}, e: {}, f: {}, g: {}, h: {}}")
            .startGateway()) {
      stack.backend().answer(request -> Reply.status(421));

      assertProblem(Wire.postChunked(stack, "/", "text/plain", "whole", 2), 503, "no_channel");

      assertThat(stack.backend().received())
          .hasSize(8)
          .allMatch(request -> request.text().equals("whole"))
          .map(Received::channel)
          .doesNotHaveDuplicates();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"Idempotency-Key: k", "X-Note: routed"})
  void anAnswerThatComesBeforeALargeBodyIsReadReachesTheClient(String line) throws Exception {
    try (ServerSocket service =
            new ServerSocket(Ports.free(), 1, InetAddress.getLoopbackAddress());
        Stack stack =
            Stack.create(
                    "gateway: {backend: 'http://127.0.0.1:%d', max_body: 32MiB, timeout: 60s}"
                        .formatted(service.getLocalPort()))
                .configure("redis: {timeout: 20s}")
                .start()) {
      service.setSoTimeout((int) Eventually.PATIENCE.toMillis());
      String body = "x".repeat(20 << 20);
      // The service keeps its connection at first, and later resets it over the unread body.
      for (int round = 0; round < 6; round++) {
        CompletableFuture<Answer> answer =
            Http.postAsync(stack.gateway("/pay"), body, line.split(": "));
        try (Socket connection = service.accept()) {
          assertThat(connection.getInputStream().read()).isEqualTo('P');
          connection.getOutputStream().write(bytes("HTTP/1.1 401 No\r\nContent-Length: 0\r\n\r\n"));
          if (round == 0) {
            answer.join();
          }
        }
        assertThat(answer.join().status()).isEqualTo(401);
      }
    }
  }
}
