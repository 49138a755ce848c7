package dev.switchback.reconcile;

import dev.switchback.sql.Database;
import java.time.LocalDate;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The stored runs, as people look through them. */
record SqlRunList(Database database) {
  record Filter(
      @Nullable String channel,
      @Nullable LocalDate from,
      @Nullable LocalDate to,
      Run.@Nullable Status status,
      boolean onlyOpen) {}

  record Page(List<Runs.Stored> runs, long total) {}

  Optional<Runs.Stored> find(String channel, LocalDate day) {
    return database.browse(handle -> SqlRuns.find(handle, channel, day));
  }

  /** Those with open differences first, then the newest. */
  Page list(Filter filter, int offset, int limit) {
    Map<String, String> conditions = new LinkedHashMap<>();
    add(conditions, " AND channel = ?", filter.channel());
    add(conditions, " AND day >= ?", filter.from());
    add(conditions, " AND day <= ?", filter.to());
    add(conditions, " AND status = ?", filter.status());
    String chosen =
        " FROM reconciliations WHERE status IS NOT NULL"
            + String.join("", conditions.keySet())
            + (filter.onlyOpen() ? " AND open_differences > 0" : "");
    String page =
        "SELECT id, document%s ORDER BY open_differences = 0, day DESC, channel LIMIT %s OFFSET %s"
            .formatted(chosen, limit, offset);
    Object[] values = conditions.values().toArray();
    return database.browse(
        handle ->
            new Page(
                handle.select(page, values).map(SqlRuns.STORED).list(),
                handle.select("SELECT count(*)" + chosen, values).mapTo(long.class).one()));
  }

  private static void add(Map<String, String> conditions, String sql, @Nullable Object value) {
    if (value != null) {
      conditions.put(sql, value.toString());
    }
  }
}
