package dev.switchback.system.deployment;

import static dev.switchback.system.harness.Eventually.eventually;
import static dev.switchback.system.routing.Routed.channels;
import static dev.switchback.system.routing.Routed.run;
import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static org.assertj.core.api.Assertions.assertThat;

import dev.switchback.system.harness.Answer;
import dev.switchback.system.harness.Http;
import dev.switchback.system.harness.Program;
import dev.switchback.system.harness.Stack;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The procedures of docs/deployment.md. */
class DeploymentTest {
  private static final String OWN_NGINX =
      """
      load_module /usr/lib/nginx/modules/ndk_http_module.so;
      load_module /usr/lib/nginx/modules/ngx_http_lua_module.so;
      daemon off;
      pid nginx.pid;
      error_log stderr warn;
      events {}
      http {
        access_log off;
        client_body_temp_path temp;
        proxy_temp_path temp;
        fastcgi_temp_path temp;
        uwsgi_temp_path temp;
        scgi_temp_path temp;
        %s
      }
      """;

  @ParameterizedTest
  @ValueSource(
      strings = {
        "include rendered/switchback.conf;",
        "include rendered/http.conf; server { listen 127.0.0.1:PORT; include rendered/server.conf; }"
      })
  void anExistingNginxBecomesAGatewayByIncludingTheRenderedFiles(String includes)
      throws IOException {
    try (Stack stack = Stack.create()) {
      Path dir = stack.dir();
      run(stack, "gateway", "--render", dir.resolve("rendered").toString());
      Files.writeString(
          dir.resolve("nginx.conf"),
          OWN_NGINX.formatted(includes.replace("PORT", "" + stack.gatewayPort())));
      List<String> command =
          List.of("/usr/sbin/nginx", "-p", dir.toString(), "-c", "nginx.conf", "-e", "stderr");

      try (Program nginx = Program.start(dir, command)) {
        nginx.awaitWhileAlive(
            () ->
                assertThat(Http.get(stack.gateway("/_switchback/ready")).status()).isEqualTo(200));

        assertThat(run(stack, "degrade", "bank", "--reason", "drill").out()).contains("on 1/1");
        assertThat(channels(stack)).containsExactly("alipay", "wechat");
        assertThat(nginx.output()).doesNotContain("[error]");
      }
    }
  }

  @Test
  void aRestoredJournalLeavesNewerPaymentsToRedisAndRefillsAnEmptyOne()
      throws IOException, SQLException {
    try (Stack stack = Stack.create().allowLog("Redis").start()) {
      Path journal = stack.config().database().sqliteFile();
      Path backup = stack.dir().resolve("backup.db");
      payAndAwaitTheJournal(stack, "before");
      try (Connection database = DriverManager.getConnection("jdbc:sqlite:" + journal);
          Statement statement = database.createStatement()) {
        statement.execute("VACUUM INTO '" + backup + "'");
      }
      payAndAwaitTheJournal(stack, "since");

      stack.stopDaemon();
      Files.copy(backup, journal, REPLACE_EXISTING);
      Files.deleteIfExists(Path.of(journal + "-wal"));
      Files.deleteIfExists(Path.of(journal + "-shm"));
      stack.startDaemon();

      assertThat(run(stack, "payment", "list").out()).contains("before").doesNotContain("since");
      assertThat(pay(stack, "since").header("Idempotent-Replayed")).isEqualTo("true");
      payAndAwaitTheJournal(stack, "after");

      stack.redis().restartEmpty();

      for (String key : List.of("before", "after")) {
        eventually(
            () -> assertThat(pay(stack, key).header("Idempotent-Replayed")).isEqualTo("true"));
      }
      assertThat(stack.backend().received()).hasSize(3);
    }
  }

  private static void payAndAwaitTheJournal(Stack stack, String key) {
    assertThat(pay(stack, key).status()).isEqualTo(200);
    eventually(
        () -> assertThat(run(stack, "payment", "list", "--state", "PENDING").out()).contains(key));
  }

  private static Answer pay(Stack stack, String key) {
    return Http.post(stack.gateway("/payments"), "{}", "Idempotency-Key", key);
  }
}
