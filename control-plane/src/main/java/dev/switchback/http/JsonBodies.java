package dev.switchback.http;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.exc.MismatchedInputException;
import com.fasterxml.jackson.databind.exc.UnrecognizedPropertyException;
import com.fasterxml.jackson.databind.exc.ValueInstantiationException;
import dev.switchback.json.Json;
import io.javalin.http.Context;
import java.io.IOException;
import java.util.Objects;
import java.util.stream.Collectors;

/**
 * Reads requests and writes answers. A constructor refuses a value by throwing an exception that
 * names the cause.
 */
public final class JsonBodies {
  private JsonBodies() {}

  /** For a sender that adds fields of its own. */
  public static <T> T readLeniently(Context request, Class<T> type) throws IOException {
    return read(request, type, Json.MAPPER.reader());
  }

  /** An unknown field is refused: a misspelt one would skip a check, or widen a selection. */
  public static <T> T read(Context request, Class<T> type) throws IOException {
    return read(
        request,
        type,
        Json.MAPPER.reader().with(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES));
  }

  private static <T> T read(Context request, Class<T> type, ObjectReader reader)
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

  public static void answer(Context request, int status, Object body) {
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
