package dev.switchback.http;

import dev.switchback.crypto.Digests;
import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import io.javalin.http.Handler;
import io.javalin.http.HandlerType;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Where the daemon's parts put their routes. A route is open only when it says so. */
public final class Routes {
  private static final String TOKEN = "token";
  private static final String BEARER = "Bearer ";

  record Credentials(List<AdminConfig.Token> tokens, String gatewayKey) {
    Credentials(AdminConfig config) {
      this(config.allTokens(), config.gatewayKey());
    }
  }

  /** Who may call it is {@code anyone}, {@code gateway}, or a token's scope. */
  public record Endpoint(String method, String path, String caller) {}

  private final RoutesConfig router;
  private final Consumer<Endpoint> added;
  private final Supplier<Credentials> credentials;

  Routes(RoutesConfig router, Supplier<Credentials> credentials, Consumer<Endpoint> added) {
    this.router = router;
    this.added = added;
    this.credentials = credentials;
  }

  public void open(HandlerType method, String path, Handler handler) {
    add(method, path, "anyone", handler);
  }

  private void add(HandlerType method, String path, String caller, Handler handler) {
    router.addHttpHandler(method, path, handler);
    added.accept(new Endpoint(method.name(), path, caller));
  }

  public void secured(HandlerType method, String path, Scope scope, Handler handler) {
    String needed = scope.name().toLowerCase(Locale.ROOT);
    add(
        method,
        path,
        needed,
        request -> {
          AdminConfig.Token token = authenticate(request);
          if (!token.scope().includes(scope)) {
            throw new ApiProblem(403, "this needs a token with the scope " + needed);
          }
          request.attribute(TOKEN, token);
          handler.handle(request);
        });
  }

  /** A route for gateways, which hold only the main token's hash and show that. */
  public void internal(HandlerType method, String path, Handler handler) {
    add(
        method,
        path,
        "gateway",
        request -> {
          if (!Digests.same(bearer(request), credentials.get().gatewayKey())) {
            throw new ApiProblem(401, "gateway and daemon must share admin.token");
          }
          handler.handle(request);
        });
  }

  private static String bearer(Context request) {
    String header = Objects.requireNonNullElse(request.header("Authorization"), "");
    return header.regionMatches(true, 0, BEARER, 0, BEARER.length())
        ? header.substring(BEARER.length())
        : "";
  }

  AdminConfig.Token authenticate(Context request) {
    for (AdminConfig.Token token : credentials.get().tokens()) {
      if (Digests.same(bearer(request), token.secret().reveal())) {
        return token;
      }
    }
    request.header("WWW-Authenticate", "Bearer");
    throw new ApiProblem(401, "send a valid admin token as `Authorization: Bearer TOKEN`");
  }

  /** The name of the token that a secured route was called with. */
  public static String actor(Context request) {
    return token(request).name();
  }

  public static Scope scope(Context request) {
    return token(request).scope();
  }

  private static AdminConfig.Token token(Context request) {
    return Objects.requireNonNull(request.attribute(TOKEN));
  }
}
