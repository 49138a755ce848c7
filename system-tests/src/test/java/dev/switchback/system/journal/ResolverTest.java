package dev.switchback.system.journal;

import static dev.switchback.system.harness.Eventually.consistently;
import static dev.switchback.system.harness.Eventually.eventually;
import static dev.switchback.system.harness.Reply.says;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.switchback.system.harness.Received;
import dev.switchback.system.harness.Reply;
import dev.switchback.system.harness.Stack;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

@ParameterizedClass
@EnumSource(Store.class)
class ResolverTest {
  private static final String USUAL =
      """
      payments:
        identity_header: X-Merchant-Id
        query_headers: {Authorization: Bearer status-token}
        query_after: [50ms]
        max_query_wait: 50ms
        query_rate: 1000
        query_timeout: 60s
        not_found_grace: 1h
        pending_expiry: 2h
      """;
  private static final int PAST_THE_GRACE = -2 * 3_600_000;

  private static Stack stack;
  private static Till till;
  private static StatusService service;
  @Parameter Store store;

  @BeforeParameterizedClassInvocation
  static void start(Store store) {
    stack = Stack.create(store.yaml()).configure(StatusService.URLS).configure(USUAL).startDaemon();
    till = new Till(stack);
    service = new StatusService(stack.backend());
  }

  @AfterEach
  void settleWhatIsOpen() {
    for (JsonNode open : till.list("state=UNKNOWN,PENDING&limit=1000").path("payments")) {
      till.resolve(open.path("attempt").asText(), "FAILED");
    }
    stack.configure(USUAL).reload();
  }

  @AfterParameterizedClassInvocation
  static void stop() {
    stack.close();
  }

  @Test
  void anUnknownPaymentBecomesWhatItsChannelSays() {
    List<String> states = List.of("PENDING", "SUCCEEDED", "FAILED", "CANCELLED");
    for (String state : states) {
      service.onQuery("is-" + state, says(state));
      till.pay("is-" + state, "UNKNOWN", "channel", "alipay", "identity", "shop-7");
    }

    states.forEach(state -> till.awaitStatus("is-" + state, state));
    assertThat(till.sources("is-FAILED")).containsExactly("gateway", "answer", "query");
    Received query = service.queries("is-FAILED").get(0);
    assertThat(query.channel()).isEqualTo("alipay");
    assertThat(query.header("X-Merchant-Id")).isEqualTo("shop-7");
    assertThat(query.header("Authorization")).isEqualTo("Bearer status-token");
    assertThat(
            stack.metric("switchback_resolver_calls_total{channel=\"alipay\",answer=\"FAILED\"}"))
        .isPositive();
  }

  @Test
  void onlyNotFoundAfterTheGraceReleasesAndNeverAPendingPayment() {
    List.of("never-sent", "too-early", "unscanned")
        .forEach(key -> service.onQuery(key, says("NOT_FOUND")));
    till.pay("too-early", "UNKNOWN");
    till.pay("never-sent", "UNKNOWN", "timeout_ms", PAST_THE_GRACE);
    till.pay("unscanned", "PENDING", "timeout_ms", PAST_THE_GRACE);

    till.awaitStatus("never-sent", "RELEASED");
    assertThat(till.tryClaim("never-sent", "channel", "alipay")).isEqualTo("claimed");
    service.awaitQueries("too-early", 2);
    service.awaitQueries("unscanned", 2);
    assertThat(till.status("too-early")).isEqualTo("UNKNOWN");
    assertThat(till.status("unscanned")).isEqualTo("PENDING");
    eventually(
        () -> assertThat(till.show("too-early").path("last_query").asText()).contains("grace"));
  }

  @Test
  void anyOtherAnswerProvesNothing() {
    String notFound = "{\"status\":\"NOT_FOUND\"}";
    Map<String, Reply> replies =
        Map.of(
            "bare-404", Reply.status(404),
            "framework-404", Reply.json(404, notFound),
            "error", Reply.json(500, notFound),
            "redirect", Reply.status(302).header("Location", "/status/elsewhere"),
            "page", Reply.status(200).body("<html>NOT_FOUND</html>"),
            "released", says("RELEASED"),
            "two-minds", Reply.json(200, "{\"status\":\"SUCCEEDED\",\"status\":\"NOT_FOUND\"}"),
            "two-documents", Reply.json(200, notFound + "{\"status\":\"SUCCEEDED\"}"),
            "endless", Reply.json(200, notFound + " ".repeat(100_000)),
            "not-http", Reply.raw(out -> out.write("\0\0 nonsense\r\n\r\n".getBytes(UTF_8))));
    service.onQuery("elsewhere", says("NOT_FOUND"));
    replies.forEach(service::onQuery);
    replies.keySet().forEach(key -> till.pay(key, "UNKNOWN", "timeout_ms", PAST_THE_GRACE));

    for (String key : replies.keySet()) {
      eventually(
          () ->
              assertThat(till.show(key).path("last_query").asText())
                  .as(key)
                  .startsWith("status_url"));
      assertThat(till.status(key)).as(key).isEqualTo("UNKNOWN");
    }
  }

  @Test
  void aKeyStaysTextInTheUrl() {
    service.onQuery("..%2Fa%20b%3F%26%23%25%E8%AE%A2", says("SUCCEEDED"));
    till.pay("../a b?&#%订", "UNKNOWN");

    till.awaitStatus("../a b?&#%订", "SUCCEEDED");
  }

  @Test
  void queriesBackOff() {
    stack.configure("payments: {query_after: [50ms, 50ms, 1h]}").reload();
    till.pay("patient", "UNKNOWN");

    service.awaitQueries("patient", 2);

    consistently(Duration.ofMillis(400), () -> assertThat(service.queries("patient")).hasSize(2));
    assertThat(Instant.parse(till.show("patient").path("next_query_at").asText()))
        .isAfter(Instant.now().plusSeconds(3500));
  }

  @Test
  void aChannelIsAskedNoFasterThanTheCap() {
    stack.configure("payments: {query_rate: 20}").reload();
    long start = System.nanoTime();
    for (int i = 0; i < 21; i++) {
      service.onQuery("capped-" + i, says("SUCCEEDED"));
      till.pay("capped-" + i, "UNKNOWN", "channel", "capped");
    }

    eventually(() -> assertThat(till.keys("channel=capped&state=SUCCEEDED")).hasSize(21));

    assertThat(Duration.ofNanos(System.nanoTime() - start)).isGreaterThan(Duration.ofSeconds(1));
  }

  @Test
  void aChannelThatHangsHoldsUpNoOtherAndIsNotAskedTwiceAtOnce() {
    stack.configure("payments: {query_rate: 64}").reload();
    CountDownLatch recovered = new CountDownLatch(1);
    for (int i = 0; i < 20; i++) {
      service.onQuery("hung-" + i, says("FAILED").once(recovered));
      till.pay("hung-" + i, "UNKNOWN", "channel", "bank");
    }
    service.awaitQueries("hung-0", 1);

    service.onQuery("elsewhere-paid", says("SUCCEEDED"));
    till.pay("elsewhere-paid", "UNKNOWN");

    till.awaitStatus("elsewhere-paid", "SUCCEEDED");
    assertThat(service.queries("hung-0")).hasSize(1);
    recovered.countDown();
    till.awaitStatus("hung-19", "FAILED");
  }

  @Test
  void anExpiredPaymentFreesItsOrderOnlyWhenTheCloseIsConfirmed() {
    List<String> keys = List.of("abandoned", "paid-meanwhile", "close-fails", "close-finds-none");
    keys.forEach(key -> service.onQuery(key, says("PENDING")));
    service.onClose("abandoned", () -> says("CANCELLED"));
    service.onClose("close-fails", () -> Reply.status(500));
    service.onClose("close-finds-none", () -> says("NOT_FOUND"));
    service.onClose(
        "paid-meanwhile",
        () -> {
          service.onQuery("paid-meanwhile", says("SUCCEEDED"));
          return says("CANCELLED");
        });
    keys.forEach(key -> till.pay(key, "PENDING"));
    service.awaitQueries("abandoned", 2);
    assertThat(service.closes("abandoned")).isEmpty();

    stack.configure("payments: {pending_expiry: 1ms}").reload();

    till.awaitStatus("abandoned", "CANCELLED");
    assertThat(till.sources("abandoned")).endsWith("close");
    assertThat(till.tryClaim("other-wallet", "order", "order-abandoned")).isEqualTo("claimed");
    till.awaitStatus("paid-meanwhile", "SUCCEEDED");
    for (String key : List.of("close-fails", "close-finds-none")) {
      eventually(() -> assertThat(service.closes(key)).hasSizeGreaterThan(1));
      assertThat(till.tryClaim("again", "order", "order-" + key)).isEqualTo("order_locked");
    }
  }
}
