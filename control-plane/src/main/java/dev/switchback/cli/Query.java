package dev.switchback.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLEncoder;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** A path with the parameters that have a value. */
final class Query {
  private final StringJoiner target;

  Query(String path) {
    target = new StringJoiner("&", path + "?", "").setEmptyValue(path);
  }

  Query with(String name, @Nullable Object value) {
    if (value != null) {
      target.add(name + "=" + URLEncoder.encode(value.toString(), UTF_8));
    }
    return this;
  }

  @Override
  public String toString() {
    return target.toString();
  }
}
