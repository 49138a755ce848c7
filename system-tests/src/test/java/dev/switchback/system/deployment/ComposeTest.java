package dev.switchback.system.deployment;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.switchback.system.harness.Checkout;
import java.io.IOException;
import java.nio.file.Files;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What can be known of docker-compose.yml without Docker. */
class ComposeTest {
  @Test
  void everyServicesLogIsBounded() {
    assertThat(Checkout.composeServices())
        .isNotEmpty()
        .allMatch(service -> service.findPath("logging").path("options").has("max-size"));
  }

  @Test
  void everyPortIsPublishedOnLoopbackAlone() {
    assertThat(
            Checkout.composeServices().findValues("ports").stream().flatMap(JsonNode::valueStream))
        .isNotEmpty()
        .allMatch(port -> port.asText().startsWith("127.0.0.1:"));
  }

  @Test
  void onlyTheTwoSecretsHaveNoDefault() throws IOException {
    String text = Files.readString(Checkout.root().resolve("docker-compose.yml"));

    assertThat(
            Pattern.compile("\\$\\{(\\w++)(?!:-)").matcher(text).results().map(use -> use.group(1)))
        .containsOnly("SWITCHBACK_ADMIN_TOKEN", "REDIS_PASSWORD");
  }

  @Test
  void theUsersZoneReachesTheDaemonAndTheGateway() {
    assertThat(Stream.of("/daemon/environment/TZ", "/gateway/environment/TZ"))
        .allMatch(path -> Checkout.composeServices().at(path).asText().equals("${TZ:-UTC}"));
  }

  @Test
  void redisHasTheFixForCve202549844() {
    String image = Checkout.composeServices().path("redis").path("image").asText();
    int[] version =
        Stream.of(image.replaceAll("^redis:|-.*", "").split("\\.", -1))
            .mapToInt(Integer::parseInt)
            .toArray();

    // Each line of releases has its own first fixed version.
    assertThat(version).startsWith(7, 2);
    assertThat(version[2]).isGreaterThanOrEqualTo(11);
  }
}
