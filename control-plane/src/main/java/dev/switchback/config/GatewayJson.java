package dev.switchback.config;

import java.util.Collection;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Builds a part of the gateway's {@code settings.json}, in which what is unset is left out. */
public final class GatewayJson {
  private final Map<String, Object> values = new TreeMap<>();

  public GatewayJson with(String key, @Nullable Object value) {
    if (value instanceof Enum<?> choice) {
      values.put(key, choice.name().toLowerCase(Locale.ROOT));
    } else if (value != null && !(value instanceof Collection<?> list && list.isEmpty())) {
      values.put(key, value);
    }
    return this;
  }

  public Map<String, Object> toMap() {
    return values;
  }
}
