package dev.switchback.api;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.exc.MismatchedInputException;
import com.fasterxml.jackson.databind.exc.UnrecognizedPropertyException;
import com.fasterxml.jackson.databind.exc.ValueInstantiationException;
import dev.switchback.config.AdminConfig;
import dev.switchback.config.Scope;
import dev.switchback.crypto.Digests;
import dev.switchback.json.Json;
import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import io.javalin.http.Handler;
import io.javalin.http.HandlerType;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** Where the daemon's parts put their routes. A route is open only when it says so. */
public final class Routes {
  private static final String ACTOR = "actor";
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
          request.attribute(ACTOR, token.name());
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
    return Objects.requireNonNull(request.attribute(ACTOR));
  }

  /** The JSON body. A constructor refuses a value by throwing an exception that names the cause. */
  public static <T> T body(Context request, Class<T> type) throws IOException {
    return body(request, type, Json.MAPPER.reader());
  }

  /** For a body in which a misspelt field would skip a check. */
  static <T> T exactBody(Context request, Class<T> type) throws IOException {
    return body(
        request,
        type,
        Json.MAPPER.reader().with(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES));
  }

  private static <T> T body(Context request, Class<T> type, ObjectReader reader)
      throws IOException {
    try {
      T body =
          reader
              .forType(type)
              .with(JsonParser.Feature.STRICT_DUPLICATE_DETECTION)
              .readValue(request.bodyAsBytes());
      if (body == null) {
        throw new ApiProblem(400, "the body must be a JSON object");
      }
      return body;
    } catch (ValueInstantiationException e) {
      throw new ApiProblem(
          400, String.valueOf(Objects.requireNonNullElse(e.getCause(), e).getMessage()));
    } catch (UnrecognizedPropertyException e) {
      throw new ApiProblem(400, "unknown field '" + e.getPropertyName() + "'");
    } catch (MismatchedInputException e) {
      String field = fieldOf(e);
      throw new ApiProblem(
          400,
          field.isEmpty()
              ? "the body must be one JSON object"
              : field + " has the wrong type or value");
    } catch (JsonProcessingException e) {
      throw new ApiProblem(400, "the body is not valid JSON: " + e.getOriginalMessage());
    }
  }

  public static void json(Context request, int status, Object body) {
    request.status(status).contentType("application/json; charset=utf-8").result(Json.write(body));
  }

  private static String fieldOf(JsonMappingException problem) {
    return problem.getPath().stream()
        .map(
            step ->
                Objects.requireNonNullElse(step.getFieldName(), String.valueOf(step.getIndex())))
        .collect(Collectors.joining("."));
  }
}
