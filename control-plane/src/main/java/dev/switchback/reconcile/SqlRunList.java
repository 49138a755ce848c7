package dev.switchback.reconcile;

import dev.switchback.sql.Database;
import dev.switchback.sql.Where;
import java.time.LocalDate;
import java.util.List;
import java.util.Objects;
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
    Where match =
        new Where()
            .andIf(true, "status IS NOT NULL")
            .and("channel = ?", filter.channel())
            .and("day >= ?", Objects.toString(filter.from(), null))
            .and("day <= ?", Objects.toString(filter.to(), null))
            .and("status = ?", Objects.toString(filter.status(), null))
            .andIf(filter.onlyOpen(), "open_differences > 0");
    String chosen = " FROM reconciliations" + match.where();
    String page =
        "SELECT id, document%s ORDER BY open_differences = 0, day DESC, channel LIMIT %s OFFSET %s"
            .formatted(chosen, limit, offset);
    Object[] values = match.values();
    return database.browse(
        handle ->
            new Page(
                handle.select(page, values).map(SqlRuns.STORED).list(),
                handle.select("SELECT count(*)" + chosen, values).mapTo(long.class).one()));
  }
}
