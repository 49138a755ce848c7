package dev.switchback.system.deployment;

import static dev.switchback.system.harness.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.switchback.harness.Ports;
import dev.switchback.harness.Program;
import dev.switchback.system.harness.Answer;
import dev.switchback.system.harness.Checkout;
import dev.switchback.system.harness.Eventually;
import dev.switchback.system.harness.Http;
import dev.switchback.system.harness.Received;
import dev.switchback.system.harness.Reply;
import dev.switchback.system.harness.Stack;
import dev.switchback.system.routing.Routed;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Switchback inside an nginx that the merchant already has. */
class OwnNginxTest {
  private static final String OWN_NGINX =
      """
      load_module /usr/lib/nginx/modules/ndk_http_module.so;
      load_module /usr/lib/nginx/modules/ngx_http_lua_module.so;
      daemon off;
      pid nginx.pid;
      error_log stderr warn;
      events {}
      http {
        log_format theirs '$status $request';
        access_log their.log theirs;
        client_body_temp_path temp;
        proxy_temp_path temp;
        fastcgi_temp_path temp;
        uwsgi_temp_path temp;
        scgi_temp_path temp;
        %s
      }
      """;

  private static final String SHOP =
      """
      include rendered/http.conf;
      resolver 127.0.0.1:9;
      lua_socket_log_errors off;
      map_hash_bucket_size 128;
      proxy_next_upstream error timeout http_502 non_idempotent;
      proxy_intercept_errors on;
      server {
        listen 127.0.0.1:PORT;
        listen 127.0.0.1:HTTP2 http2;
        client_max_body_size 3m;
        error_page 404 502 =200 /index.html;
        include rendered/endpoints.conf;
        location / { root .; }
        location /upload { proxy_pass BACKEND; }
        location /pay { include rendered/location.conf; }
        location /tenant { set $args "$args&tenant=7"; include rendered/location.conf; }
        location /leaving { try_files /none /index.html; include rendered/location.conf; }
        location /denied { deny all; include rendered/location.conf; }
        location /inner { content_by_lua_block { ngx.print(ngx.location.capture("/pay/card", { method = ngx.HTTP_POST }).status) } }
        location /api/ { rewrite ^/api(.*) $1 break; include rendered/location.conf; }
      }
      """;

  @AutoClose
  private final Stack stack =
      Stack.create(
          """
          redis: {timeout: 20s}
          channels: {wechat: {}, bank: {priority: 2}}
          routes:
            - {match: {path: /pay/notify}, action: pass}
            - {match: {path: /pay/card}, action: pay}
          """);

  private final int http2Port = Ports.free();
  @AutoClose private Program nginx;

  private void start(String http) throws IOException {
    Path dir = stack.dir();
    Routed.run(stack, "gateway", "--render", dir.resolve("rendered").toString());
    Files.setPosixFilePermissions(dir, PosixFilePermissions.fromString("rwxr-xr-x"));
    Files.writeString(dir.resolve("index.html"), "the shop");
    Files.writeString(
        dir.resolve("nginx.conf"),
        OWN_NGINX.formatted(
            http.replace("PORT", "" + stack.gatewayPort())
                .replace("HTTP2", "" + http2Port)
                .replace("BACKEND", stack.backend().url())));
    nginx =
        Program.start(
            dir,
            List.of("/usr/sbin/nginx", "-p", dir.toString(), "-c", "nginx.conf", "-e", "stderr"));
    Eventually.whileAlive(
        nginx,
        () ->
            assertThat(Http.get(stack.gateway("/_switchback/ready"), "X-Pass", "1").status())
                .isEqualTo(200));
  }

  private Answer post(String target, String body, String... headers) {
    return Http.post(stack.gateway(target), body, headers);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "include rendered/switchback.conf;",
        "include rendered/http.conf; server { listen 127.0.0.1:PORT; include rendered/server.conf; }",
        """
        include rendered/shared.conf;
        init_by_lua_block { dofile(ngx.config.prefix() .. "rendered/lib/init.lua") }
        init_worker_by_lua_block { require("switchback.phases").init_worker() }
        exit_worker_by_lua_block { require("switchback.phases").exit_worker() }
        server { listen 127.0.0.1:PORT; include rendered/server.conf; }
        """
      })
  void itCanHaveAServerToItself(String includes) throws IOException {
    Path stale = stack.dir().resolve("rendered/lib/switchback/request.lua");
    Files.createDirectories(stale.getParent());
    Files.writeString(stale, "error('a module of an earlier version')");
    start(includes);

    assertThat(Routed.run(stack, "degrade", "wechat", "--reason", "drill").out())
        .contains("on 1/1");

    assertThat(Routed.channels(stack)).containsExactly("bank");
    assertThat(Http.raw(stack.gatewayPort(), "GET /?sign=secret HTTP/1.1\r\n\r\n").text())
        .contains("bad_http");
    assertThat(stack.dir().resolve("their.log")).content().doesNotContain("secret");
    assertThat(nginx.output()).doesNotContain("[error]");
  }

  @Test
  void oneLocationRoutesAndGuardsAndTheRestIsUntouched() throws IOException {
    stack.startDaemon();
    start(SHOP);
    stack.backend().answer(request -> Reply.status("wechat".equals(request.channel()) ? 421 : 200));

    assertThat(post("/pay?sign=secret", "{}").header("X-Payment-Channel")).isEqualTo("bank");
    assertThat(post("/pay/card", "{}", "Idempotency-Key", "k").header("X-Payment-Channel"))
        .isEqualTo("bank");
    assertThat(post("/pay/card", "{}", "Idempotency-Key", "k").header("Idempotent-Replayed"))
        .isEqualTo("true");
    assertThat(stack.backend().received()).hasSize(4);
    assertThat(Http.get(stack.gateway("/_switchback/payments/k")).text()).contains("PENDING");

    stack.backend().clear();
    assertThat(post("/upload", "x".repeat(2 << 20), "X-Payment-Channel", "theirs").status())
        .isEqualTo(200);
    assertThat(stack.backend().received()).map(Received::channel).containsExactly("theirs");
    assertThat(Http.get(stack.gateway("/missing")).text()).isEqualTo("the shop");
    assertThat(post("/index.html", "{}").text()).contains("<html>", "405");
    assertThat(
            Http.raw(
                    stack.gatewayPort(),
                    "POST /upload HTTP/1.1\r\nHost: a\r\nContent-Length: 4000000\r\n\r\n")
                .text())
        .contains("<html>", "413");

    stack.backend().clear();
    stack.backend().answer(request -> Reply.status(502).body("the service's own"));
    assertThat(post("/pay", "{}").text()).isEqualTo("the service's own");
    assertThat(stack.backend().received()).hasSize(1);

    assertThat(stack.dir().resolve("their.log"))
        .content()
        .contains(
            "200 POST /upload", "200 GET /missing", "405 POST /index.html", "413 POST /upload");
    assertThat(nginx.output()).contains("missing", "too large body").doesNotContain("secret");
    eventually(
        () ->
            assertThat(stack.dir().resolve("data/access.log"))
                .content()
                .contains("/pay/card")
                .doesNotContain("/upload", "secret"));
  }

  @Test
  void aRewrittenRequestIsMatchedAndSentAsRewritten() throws IOException {
    stack.startDaemon();
    start(SHOP);

    assertThat(post("/api/pay/card", "{}").text()).contains("missing_key");
    post("/api/pay/card/%E6%94%AF?a=%20", "{}", "Idempotency-Key", "k");
    post("/api/pay/%E6%94%AF?a=%20", "{}");
    post("/tenant?a=1", "{}", "Idempotency-Key", "t");

    assertThat(stack.backend().received())
        .map(Received::target)
        .containsExactly(
            "/pay/card/%E6%94%AF?a=%20", "/pay/%E6%94%AF?a=%20", "/tenant?a=1&tenant=7");
  }

  @Test
  void aSubrequestCannotSkipTheGuard() throws IOException {
    start(SHOP);

    assertThat(Http.get(stack.gateway("/inner")).text()).isEqualTo("500");
    assertThat(stack.backend().received()).isEmpty();
  }

  @Test
  void aRequestThatIsTakenElsewhereLeavesNothingForTheNext() throws IOException {
    start(SHOP);
    assertThat(Http.get(stack.gateway("/leaving")).text()).isEqualTo("the shop");
    long left = System.currentTimeMillis();
    eventually(() -> assertThat(System.currentTimeMillis()).isGreaterThan(left + 1));

    Answer denied = Http.get(stack.gateway("/denied"));

    assertThat(denied.status()).isEqualTo(403);
    assertThat(denied.header("X-Payment-Channel")).isNull();
  }

  @Test
  void http2NeedsNoContentLength() throws IOException {
    stack.startDaemon();
    start(SHOP);
    stack.backend().answer(request -> Reply.status("wechat".equals(request.channel()) ? 421 : 200));
    String upload =
        "printf '{\"a\":1}' | curl -sS --http2-prior-knowledge -w '%{http_code}' -X POST -T - \"$@\"";

    for (String header : List.of("Idempotency-Key: k", "X-Note: routed")) {
      stack.backend().clear();
      String url = "http://127.0.0.1:" + http2Port + "/pay";

      Program.Result curl =
          Program.run(stack.dir(), List.of("sh", "-c", upload, "sh", "-H", header, url));

      assertThat(curl.out()).as(curl.err()).isEqualTo("200");
      assertThat(stack.backend().received())
          .map(Received::text)
          .containsExactly("{\"a\":1}", "{\"a\":1}");
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "include rendered/server.conf; satisfy any; deny all; auth_request /_switchback/auth;",
        "include rendered/server.conf; access_by_lua_block { if not ngx.var.http_x_pass then ngx.exit(403) end }",
        """
        satisfy any; allow 10.0.0.1; deny all;
        location = /_switchback/ready { return 200; }
        location /pay { include rendered/location.conf; allow all; auth_request /_switchback/auth; }
        include rendered/endpoints.conf;
        """
      })
  void theMerchantsAccessRulesDecideOnceAndAreNeverSkipped(String rules) throws IOException {
    start(
        """
        include rendered/http.conf;
        server {
          listen 127.0.0.1:PORT;
          location = /_switchback/auth { if ($http_x_pass) { return 204; } return 403; }
          %s
        }
        """
            .formatted(rules));
    stack.backend().answer(request -> Reply.status("wechat".equals(request.channel()) ? 421 : 200));

    for (String path : List.of("/pay", "/pay/notify", "/pay/card")) {
      assertThat(post(path, "{}").status()).isEqualTo(403);
    }
    assertThat(stack.backend().received()).isEmpty();

    assertThat(post("/pay", "{}", "X-Pass", "1").header("X-Payment-Channel")).isEqualTo("bank");
    assertThat(post("/pay/notify", "{}", "X-Pass", "1").status()).isEqualTo(200);
  }

  @Test
  void accessRulesOfTheHttpBlockCoverTheGatewaysOwnServer() throws IOException {
    start(
        "access_by_lua_block { if not ngx.var.http_x_pass then ngx.exit(403) end } include rendered/switchback.conf;");

    assertThat(post("/pay", "{}").status()).isEqualTo(403);
    assertThat(post("/pay", "{}", "X-Pass", "1").status()).isEqualTo(200);
  }

  @Test
  void checkOnlyWarnsOfAnNginxWithoutLuaWhichADaemonsMachineMayHave() throws IOException {
    Path nginx = stack.dir().resolve("nginx");
    Files.writeString(nginx, "#!/bin/sh\necho 'nginx version: nginx/1.26.0 --prefix=/none' >&2\n");
    assertThat(nginx.toFile().setExecutable(true)).isTrue();

    Map<String, String> path = Map.of("PATH", stack.dir() + ":" + System.getenv("PATH"));
    Program.Result check = Program.run(stack.dir(), path, Checkout.switchback("check"));

    assertThat(check.exit()).isZero();
    assertThat(check.out()).containsPattern("warning +nginx +.* has no Lua module");
  }

  @Test
  void checkNamesAnOpenRestyThatIsTooOldAndANewerOneLoadsNoModule() throws IOException {
    Path openResty = stack.dir().resolve("openresty");
    Map<String, String> path = Map.of("PATH", stack.dir() + ":" + System.getenv("PATH"));
    String script =
        "#!/bin/sh\necho 'nginx version: openresty/%s --add-module=../ngx_lua-0.10.21' >&2\n";

    Files.writeString(openResty, script.formatted("1.21.4.1"));
    assertThat(openResty.toFile().setExecutable(true)).isTrue();
    Program.Result check = Program.run(stack.dir(), path, Checkout.switchback("check"));
    assertThat(check.exit()).isEqualTo(1);
    assertThat(check.out()).contains("is OpenResty 1.21.4.1; the gateway needs 1.21.4.2 or later");

    Files.writeString(openResty, script.formatted("1.27.1.2"));
    Program.run(stack.dir(), path, Checkout.switchback("gateway", "--render", "rendered"));
    assertThat(stack.dir().resolve("rendered/nginx.conf")).content().doesNotContain("load_module");
  }
}
