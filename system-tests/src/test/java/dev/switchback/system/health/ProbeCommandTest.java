package dev.switchback.system.health;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import dev.switchback.crypto.Digests;
import dev.switchback.harness.Ports;
import dev.switchback.harness.Program;
import dev.switchback.json.Json;
import dev.switchback.system.harness.Backend;
import dev.switchback.system.harness.Received;
import dev.switchback.system.harness.Reply;
import dev.switchback.system.harness.Stack;
import java.net.URLDecoder;
import java.nio.charset.Charset;
import java.time.Instant;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What each probe sends and concludes, seen through {@code switchback probe} with no daemon. */
class ProbeCommandTest {
  private static final String TRADE =
      """
      trade: {callback_wait: 100ms, create: {url: "$BACKEND/orders", timeout: 1s},
        query: {url: "$BACKEND/orders/{order}"}, close: {url: "$BACKEND/orders/{order}/close"}}
      """;

  @AutoClose private static final Stack STACK = Stack.create();
  private final Backend provider = STACK.backend();

  @BeforeEach
  void answerEverything() {
    provider.clear();
    provider.answer(request -> Reply.json(200, "{}"));
  }

  private static Program.Result run(String probes, String... options) {
    STACK.configure("channels: {bank: {probes: ~}}");
    STACK.configure("channels: {bank: {probes: {%s}}}".formatted(probes));
    return STACK.cli(("probe bank " + String.join(" ", options)).split(" "));
  }

  private static JsonNode probe(String probes) {
    Program.Result result = run(probes, "--json");
    assertThat(result.exit()).isEqualTo(result.json().path("passed").asBoolean() ? 0 : 1);
    return result.json().path("probes");
  }

  private static String detail(String probes) {
    return probe(probes).path(0).path("detail").asText();
  }

  private List<String> calls() {
    return provider.received().stream()
        .map(call -> call.method() + " " + call.target().replaceAll("hc_\\w+", "N"))
        .toList();
  }

  @Test
  void everyLayerIsShownAndTheTradeCanBeLeftOut() {
    String probes = "tcp: {address: '$BACKEND_ADDRESS'}, http: {url: '$BACKEND/up'}, " + TRADE;

    Program.Result result = run(probes, "--no-trade");

    assertThat(result.exit()).isZero();
    assertThat(result.out()).containsPattern("tcp +passed").containsPattern("http +passed");
    assertThat(calls()).containsExactly("GET /up");
  }

  @Test
  void aFailedTcpProbeSkipsTheDeeperOnes() {
    JsonNode lines =
        probe(
            "tcp: {address: '127.0.0.1:%d'}, http: {url: '$BACKEND'}, %s"
                .formatted(Ports.free(), TRADE));

    assertThat(lines.findValuesAsText("result")).containsExactly("down", "skipped", "skipped");
    assertThat(provider.received()).isEmpty();
  }

  @Test
  void aChannelWithoutProbesOrAnUnknownOneIsRefusedByName() {
    assertThat(STACK.cli("probe", "alipay").err()).contains("channels.alipay.probes");
    assertThat(STACK.cli("probe", "alipay").exit()).isEqualTo(1);
    assertThat(STACK.cli("probe", "paypal").exit()).isEqualTo(2);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          200 | all ok             | expect_body: ok            | status 200
          200 | busy               | expect_body: ok            | provider down: the answer lacks 'ok'
          503 | ok                 | expect_body: ok            | provider down: status 503, expected 2xx
          302 | moved              | method: GET                | provider down: status 302, expected 2xx
          401 | who                | expect_status: [400, 401]  | status 401
          200 | {"a":[{"b":0}]}    | expect_json: {a.0.b: 0}    | status 200
          200 | {"code":"BUSY"}    | expect_json: {code: OK}    | provider down: code is 'BUSY', expected 'OK'
          200 | <html>             | expect_json: {code: OK}    | provider down: the answer has no JSON field code
          200 | ``                 | expect_json: {code: OK}    | provider down: the answer has no JSON field code
          """)
  void theAnswerIsHeldAgainstWhatIsExpected(int status, String body, String rule, String detail) {
    provider.answer(request -> Reply.status(status).header("Location", "/other").body(body));

    assertThat(detail("http: {url: '$BACKEND', %s}".formatted(rule))).isEqualTo(detail);
    assertThat(calls()).containsExactly("GET /");
  }

  @Test
  void anAnswerIsReadInTheCharsetItDeclares() {
    byte[] gbk = "系统正常".getBytes(Charset.forName("GBK"));
    provider.answer(
        request -> Reply.status(200).header("Content-Type", "text/html; charset=GBK").body(gbk));

    assertThat(detail("http: {url: '$BACKEND', expect_body: 正常}")).isEqualTo("status 200");
  }

  @Test
  void theTimeoutCoversABodyThatTrickles() {
    provider.answer(
        request ->
            Reply.raw(
                out -> {
                  out.write("HTTP/1.1 200 OK\r\nContent-Length: 200\r\n\r\n".getBytes(UTF_8));
                  for (int i = 0; i < 200; i++) {
                    out.write('.');
                    Thread.sleep(50);
                  }
                }));

    assertThat(detail("http: {url: '$BACKEND', timeout: 300ms}")).endsWith("timed out");
  }

  @Test
  void anOversizedAnswerIsNotRead() {
    provider.answer(request -> Reply.status(200).body(new byte[2 << 20]));

    assertThat(detail("http: {url: '$BACKEND'}")).endsWith("longer than 1048576 bytes");
  }

  @Test
  void eachRequestHasTheTimeAndANewNonce() {
    String http =
        """
        http: {url: $BACKEND, headers: {X-Nonce: "{nonce}"},
          body: '{"at":{timestamp},"nonce":"{nonce}"}'}
        """;

    probe(http);
    probe(http);

    Received first = provider.received().get(0);
    JsonNode body = Json.tree(first.text());
    assertThat(first.method()).isEqualTo("POST");
    assertThat(first.header("Content-Type")).isEqualTo("application/json");
    assertThat(body.path("at").asLong()).isCloseTo(Instant.now().getEpochSecond(), within(60L));
    assertThat(body.path("nonce").asText())
        .isEqualTo(first.header("X-Nonce"))
        .isNotEqualTo(provider.received().get(1).header("X-Nonce"));
  }

  @ParameterizedTest
  @CsvSource({
    "md5, wechat, &key=s3cret",
    "hmac-sha256, wechat, &key=s3cret",
    "md5, epay, s3cret",
    "hmac-sha256, epay, s3cret"
  })
  void aSignatureCoversTheFilledParametersAndTheSecretStaysHere(
      String algorithm, String style, String suffix) {
    Program.Result result =
        run(
            """
            http: {url: $BACKEND, method: POST, params_as: form,
              params: {nonce: "{nonce}", body: 测试 A+B},
              sign: {secret: s3cret, algorithm: %s, style: %s}}
            """
                .formatted(algorithm, style));

    Received request = provider.received().get(0);
    String form = URLDecoder.decode(request.text(), UTF_8);
    String nonce = form.replaceFirst(".*nonce=(\\w{32}).*", "$1");
    byte[] message = ("body=测试 A+B&nonce=" + nonce + suffix).getBytes(UTF_8);
    String sign =
        HexFormat.of()
            .formatHex(
                algorithm.equals("md5")
                    ? Digests.hash("MD5", message)
                    : Digests.hmacSha256("s3cret".getBytes(UTF_8), message));
    assertThat(form.split("&"))
        .containsExactlyInAnyOrder(
            "body=测试 A+B",
            "nonce=" + nonce,
            "sign=" + (style.equals("wechat") ? sign.toUpperCase(Locale.ROOT) : sign));
    assertThat(request + " " + request.allHeaders() + result).doesNotContain("s3cret");
  }

  @Test
  void anOrderThatCannotBePaidIsQueriedAndClosed() {
    assertThat(detail(TRADE)).isEqualTo("created, queried and closed an order");
    assertThat(calls()).containsExactly("POST /orders", "GET /orders/N", "POST /orders/N/close");
    probe(TRADE);

    JsonNode first = Json.tree(provider.received().get(0).text());
    JsonNode second = Json.tree(provider.received().get(3).text());
    assertThat(first.path("amount").asText()).isEqualTo("0.01");
    assertThat(first.path("out_trade_no").asText()).matches("hc_\\w{1,29}");
    assertThat(first.path("out_trade_no")).isNotEqualTo(second.path("out_trade_no"));
  }

  @Test
  void withNoCallbackAQueryDecidesAndOnlyAnUnpaidOrderIsClosed() {
    answerOrders(provider.url() + "/pay", "SUCCEEDED");
    assertThat(detail(TRADE)).isEqualTo("paid an order; a query confirmed it, no callback came");
    assertThat(calls()).containsExactly("POST /orders", "POST /pay", "GET /orders/N");

    answerOrders(provider.url() + "/pay", "PENDING");
    assertThat(detail(TRADE)).endsWith("paid, but status is 'PENDING', expected 'SUCCEEDED'");
    assertThat(calls()).endsWith("POST /orders/N/close");
  }

  @Test
  void aPayUrlForAWalletOrUnderAnotherHostNameIsNotOpened() {
    for (String url : List.of("weixin://wxpay/a", "http://localhost:" + provider.port() + "/pay")) {
      answerOrders(url, "PENDING");

      assertThat(detail(TRADE)).isEqualTo("created, queried and closed an order");
      assertThat(calls()).doesNotContain("POST /pay");
    }
  }

  @Test
  void aCreateThatTimesOutIsStillClosed() {
    provider.answer(call -> call.target().equals("/orders") ? Reply.hang() : Reply.status(200));

    assertThat(detail(TRADE)).isEqualTo("provider down: create: timed out");
    assertThat(calls()).containsExactly("POST /orders", "POST /orders/N/close");
  }

  private void answerOrders(String payUrl, String status) {
    String order = "{\"pay_url\":\"%s\",\"status\":\"%s\"}".formatted(payUrl, status);
    provider.answer(request -> Reply.json(200, order));
  }
}
