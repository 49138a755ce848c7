package dev.switchback.approval;

import dev.switchback.payment.PaymentState;
import dev.switchback.payment.SqlLane;
import dev.switchback.sql.Database;
import java.util.List;
import java.util.OptionalLong;

/** Each question walks a bounded stretch of one index. */
record SqlAttempts(Database database) implements Attempts {
  static final String BEGUN =
      """
      SELECT created_ms, state, segment, follows_decline FROM payments
      WHERE route = ? AND channel = ? AND created_ms >= ? AND created_ms < ?
      ORDER BY created_ms DESC LIMIT ?
      """;

  /** With a plain condition on the state, SQLite might walk that state's index. */
  static final String OLDEST_OPEN =
      """
      SELECT created_ms FROM payments
      WHERE route = ? AND channel = ? AND created_ms >= ?
        AND created_ms >= CASE state WHEN 'IN_FLIGHT' THEN ? WHEN 'PENDING' THEN ? END
      ORDER BY created_ms LIMIT 1
      """;

  static final String TO_SUCCEED =
      """
      SELECT took_ms FROM (
        SELECT route, succeeded_ms, succeeded_ms - created_ms AS took_ms FROM payments
        WHERE channel = ? AND succeeded_ms IS NOT NULL ORDER BY succeeded_ms DESC LIMIT 500) newest
      WHERE route = ? ORDER BY succeeded_ms DESC
      """;

  /** Not for a busy route: of its newest attempts, only the quick ones have ended. */
  static final String TO_SUCCEED_IF_THIN =
      """
      SELECT took_ms FROM (
        SELECT succeeded_ms, succeeded_ms - created_ms AS took_ms FROM payments
        WHERE %s AND route = ? %s LIMIT 500) newest
      WHERE succeeded_ms IS NOT NULL ORDER BY succeeded_ms DESC
      """
          .formatted(SqlLane.CHANNEL, SqlLane.NEWEST_FIRST);

  @Override
  public long newestChangeMs() {
    String sql = "SELECT coalesce(max(entry_ms), 0) FROM payments";
    return database.read(handle -> handle.select(sql).mapTo(long.class).one());
  }

  @Override
  public List<Attempt> begun(Lane lane, long fromMs, long toMs, int most) {
    return database.read(
        handle ->
            handle
                .select(BEGUN, lane.route(), lane.channel(), fromMs, toMs, most)
                .map(
                    (row, context) ->
                        new Attempt(
                            row.getLong(1),
                            PaymentState.valueOf(row.getString(2)),
                            row.getString(3),
                            row.getInt(4) == 1))
                .list());
  }

  @Override
  public OptionalLong oldestOpen(Lane lane, long inFlightSinceMs, long pendingSinceMs) {
    long sinceMs = Math.min(inFlightSinceMs, pendingSinceMs);
    return database.read(
        handle ->
            handle
                .select(
                    OLDEST_OPEN,
                    lane.route(),
                    lane.channel(),
                    sinceMs,
                    inFlightSinceMs,
                    pendingSinceMs)
                .mapTo(long.class)
                .findOne()
                .map(OptionalLong::of)
                .orElse(OptionalLong.empty()));
  }

  @Override
  public List<Long> millisToSucceed(Lane lane) {
    List<Long> found = millis(TO_SUCCEED, lane.channel(), lane.route());
    return found.size() < Patience.ENOUGH_SUCCESSES
        ? millis(TO_SUCCEED_IF_THIN, lane.channel(), lane.channel(), lane.route())
        : found;
  }

  private List<Long> millis(String sql, Object... values) {
    return database.read(handle -> handle.select(sql, values).mapTo(long.class).list());
  }
}
