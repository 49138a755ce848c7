package dev.switchback.http;

import dev.switchback.config.Address;
import dev.switchback.config.Secret;
import dev.switchback.config.Section;
import dev.switchback.config.Values;
import dev.switchback.crypto.Digests;
import dev.switchback.files.PrivateFiles;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The daemon's HTTP server: where it listens, where others reach it, and who may call it. */
public record AdminConfig(
    Address listen, URI url, @Nullable Secret configuredToken, Path tokenFile, List<Token> tokens) {
  private static final String MAIN_TOKEN_NAME = "admin";

  /** The name is who the audit trail says acted. */
  public record Token(String name, Secret secret, Scope scope) {}

  public static AdminConfig read(Section admin, Path dataDir) {
    Address listen = admin.get("listen", Values::address, new Address("127.0.0.1", 9100));
    List<Token> tokens = new ArrayList<>();
    admin
        .named("tokens")
        .forEach(
            (name, token) ->
                tokens.add(
                    new Token(
                        name,
                        token.required("token", AdminConfig::bearerToken),
                        token.required("scope", Values.choice(Scope.class)))));
    return new AdminConfig(
        listen,
        admin.get("url", Values::baseUrl, URI.create("http://" + listen.reachable())),
        admin.optional("token", AdminConfig::bearerToken).orElse(null),
        dataDir.resolve("admin.token"),
        List.copyOf(tokens));
  }

  private static Secret bearerToken(String text) {
    if (!text.matches("[!-~]+")) {
      throw new IllegalArgumentException("must be visible ASCII with no spaces, and not empty");
    }
    return new Secret(text);
  }

  /** The token that may do everything. Unless configured, it is generated on first use. */
  public Secret token() {
    return configuredToken != null
        ? configuredToken
        : new Secret(PrivateFiles.readOrCreate(tokenFile, () -> Digests.randomHex(24)));
  }

  public List<Token> allTokens() {
    List<Token> all = new ArrayList<>(tokens);
    all.add(new Token(MAIN_TOKEN_NAME, token(), Scope.MONEY));
    return all;
  }

  /** What a gateway holds in place of the token: enough to check it, not to use it. */
  public String gatewayKey() {
    return Digests.sha256Hex(token().reveal());
  }

  public Map<String, Object> forGateway() {
    return Map.of("url", url.toString(), "token_sha256", gatewayKey());
  }
}
