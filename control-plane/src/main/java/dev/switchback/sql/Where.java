package dev.switchback.sql;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A WHERE clause of optional parts, so that a part left out does not hide an index. */
public final class Where {
  private final List<String> parts = new ArrayList<>(List.of("1 = 1"));
  private final List<Object> values = new ArrayList<>();

  /** Left out when the value is absent. Every {@code ?} in the condition is that value. */
  public Where and(String condition, @Nullable Object value) {
    if (value != null) {
      parts.add(condition);
      condition.chars().filter(c -> c == '?').forEach(unused -> values.add(value));
    }
    return this;
  }

  /** What follows {@code IN} to match any of these. */
  public static String listOf(Collection<? extends Enum<?>> constants) {
    return constants.stream()
        .map(Enum::name)
        .sorted()
        .collect(Collectors.joining("', '", "('", "')"));
  }

  public Where andIf(boolean wanted, String condition) {
    if (wanted) {
      parts.add(condition);
    }
    return this;
  }

  public String where() {
    return " WHERE " + String.join(" AND ", parts);
  }

  public Object[] values() {
    return values.toArray();
  }
}
