package dev.switchback.system.ha;

import static dev.switchback.system.harness.Eventually.consistently;
import static dev.switchback.system.harness.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.switchback.harness.Ports;
import dev.switchback.harness.Program;
import dev.switchback.harness.RedisServer;
import dev.switchback.system.harness.Http;
import dev.switchback.system.harness.Stack;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class RestartedPrimaryTest {
  private static final String SYNC_DELAY = "repl-diskless-sync-delay";

  @Test
  void takesNoPaymentWhileAReplicaThatSentinelCouldPromoteStillHasTheOldData() throws IOException {
    int port = Ports.free();
    try (RedisServer primary = RedisServer.start(SYNC_DELAY + " 600");
        RedisServer replica = RedisServer.start("replicaof 127.0.0.1 " + primary.port());
        Stack stack =
            Stack.create(
                "redis: {url: ~, sentinel: {master: shop, nodes: ['127.0.0.1:%d']}}"
                    .formatted(port))) {
      String settings =
          "bind 127.0.0.1\nport %d\nsentinel monitor shop 127.0.0.1 %d 1\n"
              .formatted(port, primary.port());
      Path file = Files.writeString(stack.dir().resolve("sentinel.conf"), settings);
      try (Program sentinel =
          Program.start(stack.dir(), List.of("redis-server", file.toString(), "--sentinel"))) {
        sentinel.awaitOutput("+monitor");
        stack.startDaemonUnready();

        consistently(
            Duration.ofSeconds(5),
            () -> assertThat(Http.get(stack.admin("/readyz")).status()).isEqualTo(503));

        primary.client().configSet(SYNC_DELAY, "0");
        eventually(() -> assertThat(Http.get(stack.admin("/readyz")).status()).isEqualTo(200));
        assertThat(replica.client().info("replication")).contains("master_link_status:up");
      }
    }
  }
}
