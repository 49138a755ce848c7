package dev.switchback.system.guard;

import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.switchback.harness.Unchecked;
import dev.switchback.system.harness.Answer;
import dev.switchback.system.harness.Backend;
import dev.switchback.system.harness.Http;
import dev.switchback.system.harness.Received;
import dev.switchback.system.harness.Reply;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class FindingTheOrderTest {
  private static final Shop SHOP =
      Shop.open(
          """
          payments: {amount_unit: major}
          routes:
            - {match: {path: "/orders/{order}/pay"}, action: pay}
            - {match: {path: /hurried}, action: pay, timeout: 1s}
            - {match: {path: /own}, action: pay, order_field: meta.no, amount_field: fee, currency_field: unit}
            - {match: {path: /payments}, action: pay}
          """);
  private static final Backend BACKEND = SHOP.stack().backend();
  private static final Charset GBK = Charset.forName("GBK");
  private static final String JSON = "application/json";
  private static final String FORM = "application/x-www-form-urlencoded";

  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  record Sent(String target, String type, String encoding, byte[] body) {
    Sent(String target, String type, String body) {
      this(target, type, "identity", body.getBytes(UTF_8));
    }

    Answer post(String... more) {
      String[] headers =
          Stream.concat(
                  Stream.of("Content-Type", type, "Content-Encoding", encoding), Stream.of(more))
              .toArray(String[]::new);
      return Http.send("POST", SHOP.stack().gateway(target), body, headers);
    }
  }

  @BeforeEach
  void forgetRequests() {
    BACKEND.clear();
    BACKEND.answer(request -> Reply.json(200, "{}"));
  }

  @AfterAll
  static void close() {
    SHOP.close();
  }

  static Stream<Arguments> spellings() {
    String gbkXml = "<?xml version='1.0' encoding='GBK'?><xml><order>订单</order></xml>";
    return Stream.of(
        arguments("plain", new Sent("/payments", "text/plain", Shop.body("plain"))),
        arguments("curl", new Sent("/payments", FORM, Shop.body("curl"))),
        arguments("1001", new Sent("/payments", JSON, "{\"order\":1001.0}")),
        arguments("100", new Sent("/payments", JSON, "{\"order\":1e2}")),
        arguments("S1", new Sent("/payments", JSON, "{\"title\":\"\\ud83d\",\"order\":\"S1\"}")),
        arguments("form", new Sent("/own", FORM, "meta%5Bno%5D=form&order=other")),
        arguments("query", new Sent("/own?meta.no=query", "image/png", "PNG")),
        arguments("a b", new Sent("/orders/a%20b/pay", JSON, "{}")),
        arguments(
            "xml", new Sent("/payments", "text/xml", "<a><order><![CDATA[xml]]></order></a>")),
        arguments("parts", multipart("one", "parts", "x".repeat(200_000))),
        arguments("订", new Sent("/payments", FORM, "order=%B6%A9")),
        arguments("订单", new Sent("/payments", "text/xml", "identity", gbkXml.getBytes(GBK))),
        arguments("宽", new Sent("/payments", JSON, "identity", Shop.body("宽").getBytes(UTF_16LE))),
        arguments("gzip", new Sent("/payments", JSON, "gzip", gzip(Shop.body("gzip")))));
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("spellings")
  void anOrderIsSentOnceAndUnchangedHoweverItIsWritten(String order, Sent sent) {
    assertThat(sent.post().status()).isEqualTo(200);

    assertThat(sent.post().header("Idempotent-Replayed")).isEqualTo("true");
    assertThat(SHOP.pay("another key", order).status()).isEqualTo(409);
    assertThat(BACKEND.received()).map(Received::body).containsExactly(sent.body());
  }

  static Stream<Arguments> refusals() {
    return Stream.of(
        arguments(400, "given twice", new Sent("/payments?order=other", FORM, "order[]=1001")),
        arguments(400, "different orders", new Sent("/orders/A/pay", JSON, Shop.body("B"))),
        arguments(400, "has a DTD", new Sent("/payments", "text/xml", "<!DOCTYPE a []><a/>")),
        arguments(400, "limit of 64 levels", new Sent("/payments", JSON, "[".repeat(65))),
        arguments(
            413,
            "once inflated, the body is over the limit of 1048576 bytes",
            new Sent("/payments", JSON, "gzip", gzip(" ".repeat(2 << 20)))));
  }

  @ParameterizedTest(name = "{1}")
  @MethodSource("refusals")
  void whatCannotBeReadOneWayIsRefusedWithItsCause(int status, String cause, Sent sent) {
    Answer answer = sent.post();

    assertThat(answer.status()).isEqualTo(status);
    assertThat(answer.json().path("detail").asText()).contains(cause);
    assertThat(BACKEND.received()).isEmpty();
  }

  @Test
  void aMultipartRetryUnderAnotherBoundaryIsARepeatUnlessAFileChanged() {
    multipart("one", "again", "file").post(Shop.KEY, "again");

    Answer retry = multipart("two", "again", "file").post(Shop.KEY, "again");
    assertThat(retry.header("Idempotent-Replayed")).isEqualTo("true");
    assertThat(multipart("two", "again", "other").post(Shop.KEY, "again").status()).isEqualTo(422);
    assertThat(BACKEND.received()).hasSize(1);
  }

  @Test
  void aRouteHasItsOwnAmountAndCurrency() {
    new Sent("/own", JSON, "{\"meta\":{\"no\":1},\"fee\":1e2,\"unit\":\"KWD\"}")
        .post(Shop.KEY, "own");

    assertThat(SHOP.document("own").text()).contains("\"amount\":100000", "\"currency\":\"KWD\"");
  }

  @Test
  void aRouteHasItsOwnDeadline() {
    CountDownLatch gate = new CountDownLatch(1);
    BACKEND.answer(request -> Reply.status(200).once(gate));
    long before = System.currentTimeMillis();

    Answer answer = new Sent("/hurried", JSON, Shop.body("hurried")).post();
    gate.countDown();

    assertThat(answer.status()).isEqualTo(504);
    assertThat(Long.parseLong(BACKEND.received().get(0).header("X-Request-Deadline")))
        .isLessThan(before + 20_000);
  }

  @Test
  void explainShowsWhatIsFoundInAFileOfAnyBytes() throws IOException {
    Path file = SHOP.stack().dir().resolve("body.gz");
    Files.write(file, gzip("meta[no]=%B6%A9&fee=1.5&unit=KWD&note=%FF"));

    String out =
        SHOP.stack().cli("explain", "/own", "-H", "Content-Encoding: gzip", "-d", "@" + file).out();

    assertThat(out.lines())
        .contains(
            "Fields   fee = 1.5",
            "Order    订",
            "Amount   1.500 KWD (1500 in minor units)",
            "Currency KWD");
    assertThat(BACKEND.received()).isEmpty();
  }

  private static Sent multipart(String boundary, String order, String file) {
    String body =
        """
        --%1$s
        Content-Disposition: form-data; name="receipt"; filename="a.txt"

        %3$s
        --%1$s
        Content-Disposition: form-data; name="order"

        %2$s
        --%1$s--
        """
            .formatted(boundary, order, file);
    return new Sent(
        "/payments", "multipart/form-data; boundary=" + boundary, body.replace("\n", "\r\n"));
  }

  private static byte[] gzip(String text) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    Unchecked.run(
        () -> {
          try (OutputStream out = new GZIPOutputStream(bytes)) {
            out.write(text.getBytes(UTF_8));
          }
        });
    return bytes.toByteArray();
  }
}
