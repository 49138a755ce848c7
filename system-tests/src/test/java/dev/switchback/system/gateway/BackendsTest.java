package dev.switchback.system.gateway;

import static dev.switchback.system.gateway.Wire.channels;
import static dev.switchback.system.gateway.Wire.send;
import static dev.switchback.system.harness.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.switchback.harness.Ports;
import dev.switchback.harness.Program;
import dev.switchback.harness.Scratch;
import dev.switchback.system.harness.Backend;
import dev.switchback.system.harness.Checkout;
import dev.switchback.system.harness.Http;
import dev.switchback.system.harness.NameServer;
import dev.switchback.system.harness.Received;
import dev.switchback.system.harness.Stack;
import java.security.KeyStore;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Where a channel's requests are sent. */
class BackendsTest {
  @AutoClose private final Scratch files = Scratch.create();

  @Test
  void aChannelsOwnServersTakeTurnsAndADeadOneCostsNoRequest() {
    try (Backend first = Backend.start();
        Backend second = Backend.start();
        Stack stack =
            Stack.create(
                    "channels: {bank: {backend: ['%s', '%s']}}"
                        .formatted(first.url(), second.url()))
                .startGateway()) {
      channels(stack, "/", 20);
      assertThat(List.of(first, second)).allMatch(server -> !server.received().isEmpty());

      first.stop();
      // Both workers have met the close of their kept connections by then.
      Stream.generate(() -> send(stack, "GET", "/_switchback/ready"))
          .limit(10)
          .forEach(ready -> assertThat(ready.status()).isEqualTo(200));

      assertThat(channels(stack, "/", 20)).containsOnly("bank");
      assertThat(stack.backend().received()).isEmpty();
    }
  }

  @ParameterizedTest
  @CsvSource({"shop, localhost, 200", "stranger, localhost, 503", "shop, elsewhere.example, 503"})
  void anHttpsBackendGetsRequestsOnlyWithATrustedCertificateForItsName(
      String trusted, String name, int status) throws Exception {
    certify("shop", name);
    certify("stranger", name);
    String yaml = "gateway: {backend: 'https://localhost:%d', ca_file: '%s/%s.pem'}";
    try (Backend backend = Backend.start(serving("shop"));
        Stack stack =
            Stack.create(yaml.formatted(backend.port(), files.path(), trusted)).startGateway()) {
      assertThat(send(stack, "POST", "/").status()).isEqualTo(status);
      assertThat(backend.received()).hasSize(status == 200 ? 1 : 0);
      if (status != 200) {
        eventually(() -> assertThat(stack.gatewayLog()).contains("is unreachable", "certificate"));
      }
    }
  }

  @Test
  void aBackendThatSpeaksOnlyTls13TakesRoutedAndGuardedPayments() throws Exception {
    certify("shop", "pay.example");
    String yaml = "gateway: {backend: '%s', ca_file: '%s/shop.pem', tls_name: pay.example}";
    try (Backend backend = Backend.start(serving("shop"), "TLSv1.3");
        Stack stack =
            Stack.create(yaml.formatted(backend.url(), files.path()))
                .configure("redis: {timeout: 20s}")
                .start()) {
      assertThat(send(stack, "POST", "/").status()).isEqualTo(200);
      assertThat(send(stack, "POST", "/", "Idempotency-Key: k").status()).isEqualTo(200);
    }
  }

  @Test
  void aListOfHttpAndHttpsBackendsLosesNoRequestToADeadOne() throws Exception {
    certify("shop", "localhost");
    String yaml =
        "channels: {bank: {}}\ngateway: {backend: ['http://127.0.0.1:%d', 'https://localhost:%d'], ca_file: '%s/shop.pem'}";
    try (Backend backend = Backend.start(serving("shop"));
        Stack stack =
            Stack.create(yaml.formatted(Ports.free(), backend.port(), files.path()))
                .startGateway()) {
      assertThat(channels(stack, "/", 6)).containsOnly("bank");
    }
  }

  @Test
  void aStreamedUploadPassesADeadServerWholeAndNamesTheOneItReaches() {
    String yaml =
        """
        gateway: {backend: ['http://127.0.0.1:%d', '$BACKEND'], host_header: backend, forwarded_for: true, workers: 1}
        routes: [{action: pass}]
        """;
    try (Stack stack = Stack.create(yaml.formatted(Ports.free())).startGateway()) {
      String body = "0123456789".repeat(300_000);

      assertThat(Http.post(stack.gateway("/"), body, "X-Forwarded-For", "10.0.0.1").status())
          .isEqualTo(200);

      Received request = stack.backend().received().get(0);
      assertThat(request.text().equals(body)).isTrue();
      assertThat(request.headers("Host")).containsExactly("127.0.0.1:" + stack.backend().port());
      assertThat(request.headers("X-Forwarded-For")).containsExactly("10.0.0.1, 127.0.0.1");
      eventually(() -> assertThat(stack.gatewayLog()).contains("is unreachable"));
    }
  }

  @Test
  void aShortNameIsSearchedForFollowedToANewAddressAndKeptWhileDnsIsDown() {
    NameServer dns = new NameServer();
    try (Stack stack = Stack.create("channels: {bank: {}}")) {
      stack.configure(
          "gateway: {backend: 'http://payments:%d', resolver: '%s', workers: 1}"
              .formatted(stack.backend().port(), dns.address()));
      dns.set("payments.svc.example", "127.0.0.2");
      try (Program gateway =
          Program.start(
              stack.dir(),
              Map.of("LOCALDOMAIN", "shop.svc.example svc.example"),
              Checkout.switchback("gateway"))) {
        gateway.awaitOutput("the gateway is ready");
        assertThat(send(stack, "POST", "/").status()).isEqualTo(503);

        dns.set("payments.svc.example", "127.0.0.3", "127.0.0.1");
        eventually(() -> assertThat(send(stack, "POST", "/").status()).isEqualTo(200));
        assertThat(channels(stack, "/", 5)).containsOnly("bank");

        dns.close();
        gateway.awaitOutput("its last addresses stay in use");
        assertThat(channels(stack, "/", 5)).containsOnly("bank");
      }
    } finally {
      dns.close();
    }
  }

  private void certify(String file, String name) {
    String script =
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=$0"
            + " -addext subjectAltName=DNS:$1 -keyout $0.key -out $0.pem"
            + " && openssl pkcs12 -export -inkey $0.key -in $0.pem -passout pass:test -out $0.p12";
    Program.Result result = Program.run(files.path(), List.of("sh", "-c", script, file, name));
    assertThat(result.exit()).as(result.err()).isZero();
  }

  private SSLContext serving(String file) throws Exception {
    char[] password = "test".toCharArray();
    KeyManagerFactory keys = KeyManagerFactory.getInstance("PKIX");
    keys.init(
        KeyStore.getInstance(files.path().resolve(file + ".p12").toFile(), password), password);
    SSLContext tls = SSLContext.getInstance("TLS");
    tls.init(keys.getKeyManagers(), null, null);
    return tls;
  }
}
