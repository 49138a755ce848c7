package dev.switchback.system.observe;

import static dev.switchback.system.observe.Newcomer.observed;
import static dev.switchback.system.observe.Newcomer.yaml;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.switchback.system.harness.Answer;
import dev.switchback.system.harness.Http;
import dev.switchback.system.harness.Reply;
import dev.switchback.system.harness.Stack;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class ObservedTest {
  private static final String ERROR = "{\"code\": 500, \"msg\": \"timeout for Alice Zhang\"}";

  @AutoClose private final Stack stack = Newcomer.starter();

  private Answer pay(String path, int order) {
    return Http.post(
        stack.gateway(path),
        "{\"mchOrderNo\": \"SECRET%d\", \"amount\": 5, \"card\": \"4111111111111111\"}"
            .formatted(order),
        "Content-Type",
        "application/json",
        "Accept-Encoding",
        "gzip");
  }

  private void payTwiceEach(String path, int orders) {
    stack.backend().answer(request -> Reply.json(200, ERROR));
    for (int write = 0; write < 2 * orders; write++) {
      pay(path, write / 2);
    }
  }

  @Test
  void retriesThatWouldBeChargedOnASecondChannelAreReported() {
    stack.configure("{channels: {bank: ~, wechat: {weight: 30}}, routes: [{match: {path: /pay}}]}");
    stack.configure("gateway: {workers: 1}").startGateway();
    payTwiceEach("/pay", 30);

    JsonNode report = observed(stack, 60);

    assertThat(report.path("writes_without_key_or_order").asInt()).isEqualTo(60);
    assertThat(report.get("orders"))
        .containsExactly(
            yaml(
                """
                {method: POST, path: /pay, order_field: mchOrderNo, configured: false, orders: 30,
                 came_again: 30, changed_channel: 30, retries: {changed_channel: 30}}
                """));
    assertThat(report.get("error_answers"))
        .containsExactly(yaml("{field: code, value: '500', answers: 60, covered: false}"));
    assertThat(stack.cli("observed").out())
        .contains("60 of 60 writes had no key or order", "30 would have changed channel")
        .contains("code: 500", "taken for a success");
  }

  @Test
  void onceTheOrderIsNamedItWouldStayOnItsChannel() {
    stack.configure("{payments: {order_field: mchOrderNo}, routes: [{match: {path: /pay}}]}");
    stack.startGateway();
    payTwiceEach("/pay", 5);

    JsonNode report = observed(stack, 10);

    assertThat(report.path("writes_without_key_or_order").asInt()).isZero();
    assertThat(report.at("/orders/0/changed_channel").asInt(-1)).isZero();
    assertThat(report.at("/orders/0/retries")).isEqualTo(yaml("kept: 5"));
  }

  @Test
  void clicksThatReachSeveralWorkersAtOnceAreOneOrder() throws IOException {
    stack.configure("{gateway: {workers: 4}, payments: {order_field: mchOrderNo}}").startGateway();
    int orders = 500;
    int clicks = 4;
    for (int order = 0; order < orders; order++) {
      payAtOnce(order, clicks);
    }

    JsonNode report = observed(stack, clicks * orders);

    assertThat(report.at("/orders/0/orders").asInt()).isEqualTo(orders);
    assertThat(report.at("/orders/0/came_again").asInt()).isEqualTo(orders);
    assertThat(report.get("effects"))
        .filteredOn(effect -> effect.path("effect").asText().equals("guarded"))
        .extracting(effect -> effect.path("requests").asInt())
        .containsExactly(orders);
  }

  private void payAtOnce(int order, int clicks) throws IOException {
    String request = "POST /payments?mchOrderNo=A%d HTTP/1.0\r\nContent-Length: 0\r\n\r\n";
    byte[] bytes = request.formatted(order).getBytes(UTF_8);
    List<Socket> sockets = new ArrayList<>();
    while (sockets.size() < clicks) {
      sockets.add(Http.connect(stack.gatewayPort()));
    }
    for (Socket socket : sockets) {
      socket.getOutputStream().write(bytes);
    }
    for (Socket socket : sockets) {
      try (socket) {
        assertThat(socket.getInputStream()).asString(UTF_8).startsWith("HTTP/1.1 200");
      }
    }
  }

  @Test
  void aCompressedAnswerIsReadAndPassesUntouched() throws IOException {
    ByteArrayOutputStream zipped = new ByteArrayOutputStream();
    try (GZIPOutputStream out = new GZIPOutputStream(zipped)) {
      out.write(ERROR.getBytes(UTF_8));
    }
    stack.configure("outcomes: [{match: {fields: {code: 500}}, payment: UNKNOWN}]");
    stack.configure("payments: {order_field: mchOrderNo}").startGateway();
    stack
        .backend()
        .answer(
            request ->
                Reply.status(200).header("Content-Encoding", "gzip").body(zipped.toByteArray()));

    Answer answer = pay("/payments", 1);

    assertThat(answer.body()).isEqualTo(zipped.toByteArray());
    assertThat(answer.header("X-Payment-Status")).isNull();
    assertThat(stack.backend().received().get(0).header("Accept-Encoding")).isEqualTo("gzip");
    JsonNode report = observed(stack, 1);
    assertThat(report.at("/effects/0/effect").asText()).isEqualTo("unconfirmed");
    assertThat(report.at("/error_answers/0/covered").asBoolean()).isTrue();
  }

  @Test
  void aLongAnswerPassesWholeAndIsCountedAsUnread() {
    String text = "{\"code\": 500, \"qr\": \"%s\"}".formatted("x".repeat(300_000));
    stack.startGateway().backend().answer(request -> Reply.json(200, text));

    assertThat(pay("/api/pay", 1).text()).isEqualTo(text);
    assertThat(observed(stack, 1).path("unread_answers").asInt()).isOne();
  }

  @Test
  void nothingOfACustomerReachesRedisTheLogOrTheOutput() {
    stack.startGateway();
    payTwiceEach("/users/alice/pay", 5);
    payTwiceEach("/pay/13800138000", 5);
    StringBuilder kept = new StringBuilder(observed(stack, 20).toString());
    kept.append(stack.cli("observed", "--suggest").out()).append(stack.gatewayLog());
    var redis = stack.redis().client();
    redis.configSet("rdbcompression", "no");
    redis
        .keys("*")
        .forEach(key -> kept.append(key).append(new String(redis.dump(key), ISO_8859_1)));

    assertThat(kept)
        .contains("POST /users/*/pay\twrites".replace("/", "\\/").replace("\t", "\\t"))
        .doesNotContainIgnoringCase("alice", "SECRET", "41111111", "13800138000", "timeout for");
  }

  @Test
  void anOrderThatWasOnlyGuessedIsLeftToTheServiceOnceEnforced() {
    stack.start();
    payTwiceEach("/api/pay", 1);
    Newcomer.enforce(stack, Newcomer.suggestion(stack, 2));
    stack.backend().clear();

    pay("/api/pay", 0);
    pay("/api/pay", 1);

    assertThat(stack.backend().received())
        .map(request -> request.channel() != null)
        .containsExactly(false, true);
  }
}
