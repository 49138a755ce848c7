package dev.switchback.console;

import static io.javalin.http.HandlerType.GET;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.switchback.config.Currencies;
import dev.switchback.config.Values;
import dev.switchback.files.Resources;
import dev.switchback.http.Inputs;
import dev.switchback.http.JsonBodies;
import dev.switchback.http.Routes;
import dev.switchback.http.Scope;
import dev.switchback.json.Json;
import io.javalin.http.Context;
import io.javalin.http.Handler;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;

/** The console's files, which hold no data and so need no token, and the history that it plots. */
record ConsoleRoutes(Trends trends) {
  private static final String FOLDER = "console";
  private static final String PAGE = "index.html";
  private static final String EXPONENTS = "exponents.js";
  private static final Map<String, String> TYPES =
      Map.of(
          "html", "text/html", "css", "text/css", "js", "text/javascript", "svg", "image/svg+xml");

  /** With trusted types required and none allowed, no string can become markup. */
  private static final String POLICY =
      "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self';"
          + " base-uri 'none'; form-action 'none'; frame-ancestors 'none';"
          + " require-trusted-types-for 'script'; trusted-types 'none'";

  void addTo(Routes routes) {
    for (String name : Resources.list(FOLDER)) {
      routes.open(
          GET,
          name.equals(PAGE) ? "/" : "/" + FOLDER + "/" + name,
          file(name, Resources.text(FOLDER + "/" + name)));
    }
    String exponents = "export default " + Json.write(Currencies.unusualExponents()) + ";";
    routes.open(GET, "/" + FOLDER + "/" + EXPONENTS, file(EXPONENTS, exponents));
    routes.secured(GET, "/v1/trends", Scope.READ, this::trends);
    routes.secured(GET, "/v1/token", Scope.READ, ConsoleRoutes::token);
  }

  private static void token(Context request) {
    String scope = Routes.scope(request).name().toLowerCase(Locale.ROOT);
    JsonBodies.answer(request, 200, Map.of("name", Routes.actor(request), "scope", scope));
  }

  private static Handler file(String name, String text) {
    byte[] content = text.getBytes(UTF_8);
    String type = Objects.requireNonNull(TYPES.get(name.substring(name.indexOf('.') + 1)), name);
    return request ->
        request
            .header("Content-Security-Policy", POLICY)
            .header("X-Content-Type-Options", "nosniff")
            .header("Cache-Control", "no-cache")
            .contentType(type + "; charset=utf-8")
            .result(content);
  }

  private void trends(Context request) {
    Inputs.allowOnly(request, "last");
    Duration last =
        Objects.requireNonNullElse(
            Inputs.parameter(request, "last", Values::duration), Trends.KEPT);
    JsonBodies.answer(request, 200, Map.of("points", trends.last(last)));
  }
}
