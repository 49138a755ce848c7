package dev.switchback.system.journal;

import static dev.switchback.system.harness.Eventually.eventually;
import static dev.switchback.system.journal.KafkaBroker.PASSWORD;
import static dev.switchback.system.journal.KafkaBroker.USER;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.switchback.harness.Program;
import dev.switchback.json.Json;
import dev.switchback.system.harness.Checkout;
import dev.switchback.system.harness.Received;
import dev.switchback.system.harness.Stack;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The daemon runs from the packaged jar, which has only part of Kafka's library. */
@Tag("slow")
class KafkaTest {
  private static final String IMPATIENT =
      "max.block.ms: 1000, request.timeout.ms: 500, delivery.timeout.ms: 1000";

  @AutoClose private static final KafkaBroker BROKER = new KafkaBroker();
  @AutoClose private static final Hook ORDERS = new Hook();
  @AutoClose private static final Stack STACK = Stack.create(ORDERS.yaml("orders"));
  private static final Till TILL = new Till(STACK);
  private static Program daemon;

  private final String topic = "events-" + UUID.randomUUID();

  @BeforeAll
  static void start() {
    ORDERS.takeAll();
    daemon = STACK.configure("outbox: {retry_after: [1h]}").spawnDaemon();
  }

  @AfterEach
  void leaveNothingAndShowNoPassword() {
    STACK.cli("outbox", "discard", "--receiver", "kafka", "--all");
    assertThat(daemon.output()).doesNotContain("sesame");
  }

  private void sendTo(String address, String properties) {
    STACK
        .configure("outbox: {kafka: null}")
        .configure(
            "outbox: {kafka: {bootstrap_servers: '%s', topic: %s, properties: {%s}}}"
                .formatted(address, topic, properties));
    Program.Result reload = STACK.cli("reload");
    assertThat(reload.exit()).as(reload.toString()).isZero();
  }

  private static void refund(String order, String number) {
    TILL.pay(
        number, "SUCCEEDED", "kind", "refund", "refund", number, "order", order, "amount", "1");
  }

  /** It retries, because on a busy machine the first try may just time out. */
  private static void awaitError(String text) {
    eventually(
        () -> {
          STACK.cli("outbox", "retry", "--receiver", "kafka");
          assertThat(STACK.cli("outbox", "list", "--receiver", "kafka").out())
              .contains(text)
              .doesNotContain("sesame");
        });
  }

  private static void retryUntilDelivered() {
    eventually(
        () -> {
          STACK.cli("outbox", "retry", "--receiver", "kafka");
          assertThat(STACK.api("GET", "/v1/outbox", null).json().get("events")).isEmpty();
        });
  }

  private static String header(ConsumerRecord<String, String> record, String name) {
    return new String(record.headers().lastHeader(name).value(), UTF_8);
  }

  /** The idempotency keys of an order's events, as a consumer sees them that drops repeats. */
  private List<String> keysOf(String order) {
    return BROKER.read(topic).stream()
        .filter(record -> record.key().equals(order))
        .map(ConsumerRecord::value)
        .distinct()
        .map(body -> Json.tree(body).at("/data/key").asText())
        .toList();
  }

  @Test
  void aRecordHasTheWebhooksBodyAndIsKeyedByItsOrderOrElseItsKey() {
    BROKER.create(topic, Map.of());
    sendTo(BROKER.address(), "");

    TILL.pay("with-order", "SUCCEEDED", "order", "订单 1");
    TILL.pay("no-order", "FAILED", "order", null);
    TILL.awaitDelivered();

    Received sent = ORDERS.tries("with-order").get(0);
    assertThat(BROKER.read(topic))
        .satisfiesExactlyInAnyOrder(
            record -> {
              assertThat(record.key()).isEqualTo("订单 1");
              assertThat(record.value()).isEqualTo(sent.text());
              assertThat(header(record, "id")).isEqualTo(sent.header("webhook-id"));
              assertThat(header(record, "type")).isEqualTo("payment.succeeded");
            },
            record -> assertThat(record.key()).isEqualTo("no-order"));
  }

  @Test
  void anEventThatIsTooLargeHoldsBackOnlyItsOwnOrderUntilItIsRetried() {
    BROKER.create(topic, Map.of("max.message.bytes", "1000"));
    sendTo(BROKER.address(), "");
    String large = "k".repeat(1000);

    TILL.pay(large, "SUCCEEDED", "order", "poisoned");
    refund("poisoned", "held-back");
    TILL.pay("healthy", "SUCCEEDED");
    awaitError("the event is too large");
    eventually(() -> assertThat(keysOf("order-healthy")).containsExactly("healthy"));
    assertThat(keysOf("poisoned")).isEmpty();

    BROKER.set(topic, "max.message.bytes", "100000");
    retryUntilDelivered();
    assertThat(keysOf("poisoned")).containsExactly(large, "held-back");
  }

  @Test
  void aBrokerThatHangsDelaysNoWebhookAndEachOrderKeepsItsOrder() {
    BROKER.create(topic, Map.of());
    sendTo(BROKER.address(), IMPATIENT);
    TILL.pay("connects", "SUCCEEDED");
    TILL.awaitDrained();
    retryUntilDelivered();
    List<String> orders = IntStream.range(0, 8).mapToObj(n -> "hung-" + n).toList();

    BROKER.process().signal("STOP");
    try {
      for (String order : orders) {
        TILL.pay(order, "SUCCEEDED", "order", order);
        refund(order, order + "-r1");
        refund(order, order + "-r2");
      }
      ORDERS.awaitTries("hung-7-r2", 1);
      awaitError("not acknowledged in time; the topic's leaders are " + BROKER.address());
    } finally {
      BROKER.process().signal("CONT");
    }
    retryUntilDelivered();

    for (String order : orders) {
      assertThat(keysOf(order)).containsExactly(order, order + "-r1", order + "-r2");
    }
  }

  @Test
  void aMissingTopicIsReportedAndItsEventsWaitForIt() {
    sendTo(BROKER.address(), "max.block.ms: 2000");
    String error = "the topic " + topic + " does not exist";

    TILL.pay("early", "SUCCEEDED");
    awaitError(error);
    daemon.awaitOutput("kafka did not take an event: " + error);
    eventually(
        () -> assertThat(STACK.metric("switchback_outbox_waiting{receiver=\"kafka\"}")).isOne());
    assertThat(
            STACK.metric(
                "switchback_outbox_deliveries_total{receiver=\"kafka\",result=\"failed\"}"))
        .isPositive();

    BROKER.create(topic, Map.of());
    retryUntilDelivered();
    assertThat(keysOf("order-early")).containsExactly("early");
  }

  @ParameterizedTest
  @CsvSource({"PLAIN, plain.PlainLoginModule", "SCRAM-SHA-512, scram.ScramLoginModule"})
  void aRefusedLoginIsReportedAndAReloadMendsIt(String mechanism, String module) {
    BROKER.create(topic, Map.of());
    String login =
        """
        security.protocol: SASL_SSL, sasl.mechanism: %s, compression.type: gzip,
        ssl.truststore.type: PEM, ssl.truststore.location: '%s',
        sasl.jaas.config: 'org.apache.kafka.common.security.%s required username="%s" password="%s";'
        """;
    sendTo(
        BROKER.secureAddress(),
        login.formatted(mechanism, BROKER.certificate(), module, USER, "wrong-sesame"));

    TILL.pay(mechanism, "SUCCEEDED");
    awaitError("the broker refused the login");

    sendTo(
        BROKER.secureAddress(),
        login.formatted(mechanism, BROKER.certificate(), module, USER, PASSWORD));
    retryUntilDelivered();
    assertThat(keysOf("order-" + mechanism)).containsExactly(mechanism);
  }

  @Test
  void checkLiveTriesTheBrokerAndSendsNothing() {
    BROKER.create(topic, Map.of());
    sendTo(BROKER.address(), "");
    assertThat(checkLive()).containsPattern("ok +Kafka +has the topic " + topic);
    assertThat(BROKER.read(topic)).isEmpty();

    sendTo(BROKER.secureAddress(), "security.protocol: SSL");
    assertThat(checkLive()).containsPattern("failure +Kafka +the TLS handshake failed");

    sendTo(
        BROKER.secureAddress(), "security.protocol: SSL, ssl.truststore.location: switchback.yml");
    assertThat(checkLive()).contains("Failed to load SSL keystore " + STACK.configFile());
  }

  private static String checkLive() {
    return Program.run(STACK.dir(), Checkout.switchback("check", "--live")).out();
  }
}
