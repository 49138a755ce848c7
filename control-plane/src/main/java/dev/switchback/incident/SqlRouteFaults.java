package dev.switchback.incident;

import dev.switchback.incident.Incident.Cause;
import dev.switchback.incident.Incident.Ending;
import dev.switchback.sql.Database;
import java.util.List;

/**
 * The table {@code route_faults}. Two daemons that both believe they lead write each fault once.
 */
record SqlRouteFaults(Database database) {
  private static final String BEGIN =
      """
      INSERT INTO route_faults (to_ms, ending, channel, route, from_ms, cause)
      VALUES (:to, :ending, :channel, :route, :from, :cause) ON CONFLICT DO NOTHING
      """;
  private static final String END =
      """
      UPDATE route_faults SET to_ms = :to, ending = :ending
      WHERE channel = :channel AND route = :route AND from_ms = :from AND ending = 'ONGOING'
      """;
  private static final String DURING =
      """
      SELECT channel, route, cause, from_ms, to_ms, ending FROM route_faults
      WHERE to_ms >= ? AND from_ms <= ?
      """;

  void save(Outage fault) {
    database.write(
        handle ->
            handle
                .createUpdate(fault.isOpen() ? BEGIN : END)
                .bind("to", fault.toMs())
                .bind("ending", fault.ending().name())
                .bind("channel", fault.channel())
                .bind("route", fault.reason())
                .bind("from", fault.fromMs())
                .bind("cause", fault.cause().name())
                .execute());
  }

  List<Outage> ongoing() {
    return during(new Slice(Outage.OPEN, Outage.OPEN));
  }

  /** Not read by browsing, because a replica may lack what has just been added. */
  List<Outage> during(Slice time) {
    return database.read(
        handle ->
            handle
                .select(DURING, time.fromMs(), time.toMs())
                .map(
                    (row, context) ->
                        RouteFaults.begun(
                                row.getString(1),
                                row.getString(2),
                                Cause.valueOf(row.getString(3)),
                                row.getLong(4))
                            .endedAt(row.getLong(5), Ending.valueOf(row.getString(6))))
                .list());
  }
}
