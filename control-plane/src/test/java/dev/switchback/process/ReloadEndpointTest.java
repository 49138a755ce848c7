package dev.switchback.process;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.switchback.config.ConfigException;
import dev.switchback.config.ConfigSource;
import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReloadEndpointTest {
  private static final ConfigSource SOURCE = new ConfigSource(Path.of("/new.yml"), "名: 值");

  @TempDir private Path dataDir;
  private final List<String> applied = new CopyOnWriteArrayList<>();

  private ReloadEndpoint accepting(String part) {
    ReloadEndpoint endpoint = ReloadEndpoint.claim(dataDir, part);
    endpoint.onReload(source -> () -> applied.add(part + " " + source.text()));
    return endpoint;
  }

  private URI url(String part) throws IOException {
    return URI.create(Files.readString(dataDir.resolve("run/" + part + ".url")));
  }

  @Test
  void theGatewayAppliesItAndThenTheDaemon() {
    try (var unusedDaemon = accepting("daemon");
        var unusedGateway = accepting("gateway")) {
      assertThat(ReloadEndpoint.reload(dataDir, SOURCE)).containsExactly("gateway", "daemon");
    }
    assertThat(applied).containsExactly("gateway 名: 值", "daemon 名: 值");
  }

  @Test
  void nobodyAppliesWhatOnePartFindsAMistakeIn() {
    try (var daemon = ReloadEndpoint.claim(dataDir, "daemon");
        var unused = accepting("gateway")) {
      daemon.onReload(
          source -> {
            throw new ConfigException("redis: needs a restart");
          });

      assertThatThrownBy(() -> ReloadEndpoint.reload(dataDir, SOURCE))
          .isInstanceOf(ConfigException.class)
          .hasMessage("redis: needs a restart");
    }
    assertThat(applied).isEmpty();
  }

  @Test
  void aPartThatWasKilledDoesNotCountAsRunning() throws IOException {
    URI left;
    try (var unused = accepting("daemon")) {
      left = url("daemon");
    }
    Files.writeString(dataDir.resolve("run/daemon.url"), left.toString());

    assertThat(ReloadEndpoint.reload(dataDir, SOURCE)).isEmpty();
  }

  @Test
  void nothingIsAppliedWithoutTheSecret() throws IOException {
    try (var unused = accepting("daemon")) {
      Files.writeString(
          dataDir.resolve("run/daemon.url"), url("daemon").resolve("/guess").toString());

      assertThatThrownBy(() -> ReloadEndpoint.reload(dataDir, SOURCE)).hasMessageContaining("404");
    }
    assertThat(applied).isEmpty();
  }

  @Test
  void aCallerWhoStallsHoldsUpNoReload() throws IOException {
    try (var unused = accepting("daemon");
        Socket stalled = new Socket(url("daemon").getHost(), url("daemon").getPort())) {
      stalled.getOutputStream().write("POST /".getBytes(StandardCharsets.UTF_8));

      assertThat(ReloadEndpoint.reload(dataDir, SOURCE)).containsExactly("daemon");
    }
  }
}
