package dev.switchback.health.probe;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.switchback.json.Json;
import java.io.UncheckedIOException;
import java.net.http.HttpResponse;
import java.nio.charset.Charset;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.eclipse.jetty.http.MimeTypes;

/** What a channel said to a probe. */
record Answer(int status, String text) {
  private static final int MAX_QUOTED_LENGTH = 40;

  static Answer of(HttpResponse<byte[]> response) {
    String type = response.headers().firstValue("Content-Type").orElse("");
    return new Answer(
        response.statusCode(),
        new String(response.body(), charsetIn(type)).replaceFirst("^\uFEFF", ""));
  }

  /** A name that is absent or unknown must not fail a healthy channel. */
  static Charset charsetIn(String contentType) {
    try {
      return Charset.forName(
          MimeTypes.getCharsetFromContentType(contentType.toLowerCase(Locale.ROOT)));
    } catch (IllegalArgumentException e) {
      return UTF_8;
    }
  }

  boolean isSuccess() {
    return status / 100 == 2;
  }

  /** A JSON value as text, by a dotted path in which a number picks from a list. */
  Optional<String> field(String path) {
    try {
      JsonNode value = Json.tree(text).at("/" + path.replace('.', '/'));
      return value.isValueNode() && !value.isNull()
          ? Optional.of(value.asText())
          : Optional.empty();
    } catch (UncheckedIOException notJson) {
      return Optional.empty();
    }
  }

  /** How the answer first differs from these fields, if it does. */
  Optional<String> difference(Map<String, String> fields) {
    for (Map.Entry<String, String> expected : fields.entrySet()) {
      Optional<String> found = field(expected.getKey());
      if (found.isEmpty()) {
        return Optional.of("the answer has no JSON field " + expected.getKey());
      }
      if (!found.get().equals(expected.getValue())) {
        return Optional.of(
            "%s is '%s', expected '%s'"
                .formatted(
                    expected.getKey(),
                    ProbeFailure.shortened(found.get(), MAX_QUOTED_LENGTH),
                    expected.getValue()));
      }
    }
    return Optional.empty();
  }
}
