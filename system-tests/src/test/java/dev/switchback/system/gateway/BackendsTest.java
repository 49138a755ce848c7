package dev.switchback.system.gateway;

import static dev.switchback.system.gateway.Wire.channels;
import static dev.switchback.system.gateway.Wire.send;
import static org.assertj.core.api.Assertions.assertThat;

import dev.switchback.system.harness.Backend;
import dev.switchback.system.harness.Program;
import dev.switchback.system.harness.Scratch;
import dev.switchback.system.harness.Stack;
import java.security.KeyStore;
import java.util.List;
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
      stack.allowLog("refused");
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
            Stack.create(yaml.formatted(backend.port(), files.path(), trusted))
                .allowLog("certificate")
                .startGateway()) {
      assertThat(send(stack, "POST", "/").status()).isEqualTo(status);
      assertThat(backend.received()).hasSize(status == 200 ? 1 : 0);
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
