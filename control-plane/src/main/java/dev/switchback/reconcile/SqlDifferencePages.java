package dev.switchback.reconcile;

import dev.switchback.sql.Database;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Pages through differences. Each read sorts all of a run's, which never change, so one read serves
 * a stretch of many pages.
 */
final class SqlDifferencePages {
  private static final int STRETCH = 5000;
  private static final int MOST_KEPT = 8;

  private record Stretch(long run, Difference.@Nullable Kind kind, long start) {}

  private final Database database;
  private final Map<Stretch, List<String>> stretches = lastUsed();
  private final Map<Long, Map<Difference.Kind, Breakdown.OfKind>> breakdowns = lastUsed();

  SqlDifferencePages(Database database) {
    this.database = database;
  }

  /** Of the {@code total} that have this kind, or any. */
  List<Difference> page(
      Runs.Stored stored, Difference.@Nullable Kind kind, long total, long offset, int limit) {
    SqlDifferences differences = SqlDifferences.browsed(database, stored);
    List<Difference> page = new ArrayList<>();
    for (long at = offset; at < Math.min(offset + limit, total); at++) {
      long start = at - at % STRETCH;
      List<String> stretch =
          kept(
              stretches,
              new Stretch(stored.id(), kind, start),
              () -> differences.asJson(kind, start, Math.min(STRETCH, total - start)));
      page.add(differences.parsed(stretch.get((int) (at - start))));
    }
    return page;
  }

  /** A run of the first release did not count them. */
  Map<Difference.Kind, Breakdown.OfKind> byKind(Runs.Stored stored) {
    Map<Difference.Kind, Breakdown.OfKind> counted = stored.run().byKind();
    return counted != null ? counted : kept(breakdowns, stored.id(), () -> count(stored));
  }

  private Map<Difference.Kind, Breakdown.OfKind> count(Runs.Stored stored) {
    Breakdown breakdown = new Breakdown();
    SqlDifferences.browsed(database, stored).forEach(breakdown::add);
    return breakdown.byKind();
  }

  /** Reads outside the map's lock, so that a large run holds up no other. */
  private static <K, V> V kept(Map<K, V> memory, K key, Supplier<V> read) {
    V value = memory.get(key);
    if (value == null) {
      value = read.get();
      memory.put(key, value);
    }
    return value;
  }

  private static <K, V> Map<K, V> lastUsed() {
    return Collections.synchronizedMap(
        new LinkedHashMap<>(MOST_KEPT, 1, true) {
          @Override
          protected boolean removeEldestEntry(Map.Entry<K, V> eldest) {
            return size() > MOST_KEPT;
          }
        });
  }
}
