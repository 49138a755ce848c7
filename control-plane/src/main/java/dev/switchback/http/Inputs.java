package dev.switchback.http;

import static java.util.Objects.requireNonNullElse;

import dev.switchback.config.Values;
import io.javalin.http.Context;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Checks on what callers send about payments and events. A failure is a 400 that names it. */
public final class Inputs {
  private static final int MAX_NAME_LENGTH = 255;
  private static final int DEFAULT_LIMIT = 50;
  private static final int MAX_LIMIT = 1000;

  private Inputs() {}

  /** A misspelt filter would otherwise widen the answer without a word. */
  public static void allowOnly(Context request, String... parameters) {
    Set<String> known = new TreeSet<>(List.of(parameters));
    for (String name : request.queryParamMap().keySet()) {
      if (!known.contains(name)) {
        throw new ApiProblem(
            400, "unknown parameter '%s'; there are %s".formatted(name, String.join(", ", known)));
      }
    }
  }

  public static @Nullable String parameter(Context request, String name) {
    if (request.queryParams(name).size() > 1) {
      throw new ApiProblem(400, name + " is given twice");
    }
    return name(name, request.queryParam(name));
  }

  public static <T> @Nullable T parameter(
      Context request, String name, Function<String, T> parser) {
    String text = parameter(request, name);
    return text == null ? null : parsed(name, text, parser);
  }

  /** False when it is absent. */
  public static boolean flag(Context request, String name) {
    return Boolean.TRUE.equals(parameter(request, name, Values::bool));
  }

  public static int limit(Context request) {
    return limit(request, DEFAULT_LIMIT);
  }

  public static int limit(Context request, int usual) {
    return requireNonNullElse(parameter(request, "limit", Values.integer(1, MAX_LIMIT)), usual);
  }

  public static <T> T parsed(String field, String text, Function<String, T> parser) {
    return built(field + ": ", () -> parser.apply(text));
  }

  /** For a constructor whose own message names the field. */
  public static <T> T built(Supplier<T> constructor) {
    return built("", constructor);
  }

  private static <T> T built(String preamble, Supplier<T> constructor) {
    try {
      return constructor.get();
    } catch (IllegalArgumentException e) {
      throw new ApiProblem(400, preamble + e.getMessage());
    }
  }

  /** Text such as a key or an order, which the gateway would also accept. Empty means absent. */
  public static @Nullable String name(String field, @Nullable String text) {
    return line(field, text, MAX_NAME_LENGTH);
  }

  public static @Nullable String line(String field, @Nullable String text, int maxLength) {
    if (text == null || text.isEmpty()) {
      return null;
    }
    if (text.codePointCount(0, text.length()) > maxLength) {
      throw new ApiProblem(400, "%s is longer than %s characters".formatted(field, maxLength));
    }
    if (text.codePoints()
        .anyMatch(c -> c < ' ' || c == 0x7F || Character.getType(c) == Character.SURROGATE)) {
      throw new ApiProblem(400, field + " must be one line of text, with no control characters");
    }
    return text;
  }

  public static String required(String field, @Nullable String text) {
    if (text == null || text.isBlank()) {
      throw new ApiProblem(400, field + " is required");
    }
    return text;
  }
}
