package dev.switchback.incident;

import dev.switchback.json.Json;
import dev.switchback.routing.RedisHistory.Entry;
import dev.switchback.routing.RoutingEvent;
import dev.switchback.sql.Batch;
import dev.switchback.sql.Database;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.statement.Query;

/** The table {@code routing_events}. An event that is added again changes nothing. */
record SqlEvents(Database database) {
  private static final String INSERT =
      """
      INSERT INTO routing_events (channel, at_ms, entry_ms, entry_seq, is_back, event)
      VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING
      """;
  private static final String HAS =
      """
      SELECT count(*) FROM routing_events
      WHERE channel = ? AND at_ms = ? AND entry_ms = ? AND entry_seq = ?
      """;

  /** DISTINCT would read every event. */
  private static final String CHANNELS =
      """
      WITH RECURSIVE names(name) AS (
        SELECT min(channel) FROM routing_events
        UNION ALL
        SELECT (SELECT min(channel) FROM routing_events WHERE channel > name)
        FROM names WHERE name IS NOT NULL)
      SELECT name FROM names WHERE name IS NOT NULL
      """;

  private static final String LAST =
      """
      SELECT event FROM routing_events WHERE channel = ?
      ORDER BY at_ms DESC, entry_ms DESC, entry_seq DESC LIMIT 1
      """;

  /** No incident reaches across an event after which the channel stayed back. */
  private static final String CALM =
      """
      SELECT at_ms FROM routing_events calm
      WHERE channel = :channel AND is_back = 1 AND NOT EXISTS (
        SELECT 1 FROM routing_events later WHERE later.channel = :channel AND later.is_back = 0
          AND later.at_ms BETWEEN calm.at_ms AND calm.at_ms + :relapse)
      """;

  private static final String AROUND =
      """
      SELECT event FROM routing_events WHERE channel = :channel
        AND at_ms >= coalesce((%1$s AND at_ms <= :start ORDER BY at_ms DESC LIMIT 1), 0)
        AND at_ms <= coalesce((%1$s AND at_ms >= :end ORDER BY at_ms LIMIT 1), :never)
      ORDER BY at_ms, entry_ms, entry_seq
      """
          .formatted(CALM);

  boolean has(Entry entry) {
    RoutingEvent event = entry.event();
    return database.read(
        handle ->
            handle
                    .select(HAS, event.channel(), event.atMs(), entry.ms(), entry.sequence())
                    .mapTo(int.class)
                    .one()
                > 0);
  }

  void add(List<Entry> entries) {
    database.write(
        handle ->
            Batch.execute(
                handle,
                INSERT,
                entries,
                (values, entry) -> {
                  RoutingEvent event = entry.event();
                  values
                      .text(event.channel())
                      .number(event.atMs())
                      .number(entry.ms())
                      .number(entry.sequence())
                      .number(Outages.isBack(event.state()) ? 1 : 0)
                      .text(entry.json());
                }));
  }

  /** For an event that Redis never had. */
  void add(RoutingEvent event) {
    add(List.of(new Entry(0, 0, Json.write(event))));
  }

  Map<String, RoutingEvent> lastByChannel() {
    return database.read(
        handle -> {
          Map<String, RoutingEvent> last = new HashMap<>();
          channels(handle)
              .forEach(name -> last.put(name, events(handle.select(LAST, name)).get(0)));
          return last;
        });
  }

  /**
   * Enough of a channel's events to tell every outage that touches the time, oldest first. Not read
   * by browsing, because a replica may lack what has just been added.
   */
  List<RoutingEvent> around(String channel, Slice time) {
    return database.read(
        handle ->
            events(
                handle
                    .createQuery(AROUND)
                    .bind("channel", channel)
                    .bind("relapse", Outages.RELAPSE.toMillis())
                    .bind("start", time.fromMs())
                    .bind("end", time.toMs())
                    .bind("never", Outage.OPEN)));
  }

  List<String> channels() {
    return database.read(handle -> channels(handle));
  }

  private static List<String> channels(Handle handle) {
    return handle.select(CHANNELS).mapTo(String.class).list();
  }

  private static List<RoutingEvent> events(Query query) {
    return query.map((row, context) -> Json.read(row.getString(1), RoutingEvent.class)).list();
  }
}
