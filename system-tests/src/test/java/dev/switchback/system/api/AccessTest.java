package dev.switchback.system.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.switchback.http.Routes.Endpoint;
import dev.switchback.system.harness.Answer;
import dev.switchback.system.harness.Http;
import dev.switchback.system.harness.Stack;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class AccessTest {
  private static final List<String> SCOPES = List.of("read", "operate", "money");

  @AutoClose
  private static final Stack STACK =
      Stack.create(
              """
              ledger: {enabled: true}
              admin:
                tokens:
                  viewer: {token: read-token, scope: read}
                  oncall: {token: operate-token, scope: operate}
                  finance: {token: money-token, scope: money}
              """)
          .startDaemon();

  static Stream<Endpoint> versionOne() {
    return STACK.endpoints().stream().filter(endpoint -> endpoint.path().startsWith("/v1/"));
  }

  static Stream<Endpoint> forGateways() {
    return STACK.endpoints().stream().filter(endpoint -> endpoint.caller().equals("gateway"));
  }

  private static Answer call(Endpoint endpoint, String... headers) {
    String path = endpoint.path().replaceAll("[{<]\\w+[}>]", "nothing");
    return Http.send(endpoint.method(), STACK.admin(path), new byte[0], headers);
  }

  @ParameterizedTest
  @MethodSource("versionOne")
  void aRouteNeedsATokenOfItsScope(Endpoint endpoint) {
    assertThat(call(endpoint).status()).isEqualTo(401);
    assertThat(call(endpoint, "Authorization", "Bearer money-toke").status()).isEqualTo(401);
    assertThat(call(endpoint, "Authorization", "money-token").status()).isEqualTo(401);

    assertThat(endpoint.caller()).isIn(SCOPES);
    for (String scope : SCOPES) {
      Answer answer = call(endpoint, "Authorization", "Bearer " + scope + "-token");
      if (SCOPES.indexOf(scope) < SCOPES.indexOf(endpoint.caller())) {
        assertThat(answer.status()).as(scope).isEqualTo(403);
      } else {
        assertThat(answer.status()).as("%s", answer).isNotIn(401, 403, 500);
      }
    }
  }

  @Test
  void aReadTokenChangesNothing() {
    assertThat(versionOne().filter(endpoint -> endpoint.caller().equals("read")))
        .isNotEmpty()
        .allMatch(endpoint -> endpoint.method().equals("GET"));
  }

  @ParameterizedTest
  @MethodSource("forGateways")
  void aGatewaysRouteTakesNoUsersToken(Endpoint endpoint) {
    assertThat(call(endpoint).status()).isEqualTo(401);
    assertThat(call(endpoint, "Authorization", "Bearer money-token").status()).isEqualTo(401);
  }

  @Test
  void aReloadRotatesATokenAndItsNameIsTheActor() {
    STACK.configure("admin: {tokens: {pager: {token: old, scope: operate}}}").reload();
    assertThat(degrade("old").status()).isEqualTo(200);

    STACK.configure("admin: {tokens: {pager: {token: new}}}").reload();

    assertThat(degrade("old").status()).isEqualTo(401);
    assertThat(degrade("new").status()).isEqualTo(200);
    assertThat(STACK.cli("events").out()).contains("pager");
  }

  private static Answer degrade(String token) {
    return Http.send(
        "POST",
        STACK.admin("/v1/channels/bank/degrade"),
        "{\"reason\":\"a test\"}".getBytes(UTF_8),
        "Authorization",
        "Bearer " + token);
  }
}
