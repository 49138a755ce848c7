package dev.switchback.outbox;

import dev.switchback.sql.Batch;
import dev.switchback.sql.Columns;
import dev.switchback.sql.Database;
import dev.switchback.sql.Where;
import java.time.Instant;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.mapper.RowMapper;

/**
 * The {@code outbox} table. Each receiver has its own copy of an event, and so its own pace.
 *
 * @param subjects the subject under which a receiver's copy is stored
 */
public record SqlOutbox(
    Database database, Supplier<List<String>> receivers, BiFunction<String, Event, String> subjects)
    implements Outbox {
  private static final String INSERT =
      """
      INSERT INTO outbox (receiver, event_id, event_type, subject, body, created_ms, due_ms)
      VALUES (?, ?, ?, ?, ?, ?, 0)
      """;
  private static final String DUE =
      """
      SELECT * FROM outbox
      WHERE receiver = ? AND due_ms <= ? AND NOT EXISTS (
        SELECT 1 FROM outbox AS earlier
        WHERE earlier.receiver = outbox.receiver AND earlier.subject = outbox.subject
          AND earlier.seq < outbox.seq)
      ORDER BY due_ms, seq LIMIT ?
      """;
  private static final String PAUSED =
      "SELECT 1 FROM outbox WHERE receiver = ? AND pauses_until_ms > ? AND paused_address = ? LIMIT 1";
  private static final String RESUME =
      """
      UPDATE outbox SET pauses_until_ms = NULL
      WHERE pauses_until_ms IS NOT NULL AND receiver IN (SELECT receiver FROM outbox%s)
      """;
  private static final String DELETE = "DELETE FROM outbox WHERE seq = ?";
  // Comparing the count leaves alone a delivery that was retried by hand in the meantime.
  private static final String FAIL =
      """
      UPDATE outbox SET failures = failures + 1, last_error = ?, due_ms = ?,
        pauses_until_ms = ?, paused_address = ?
      WHERE seq = ? AND failures = ?
      """;
  private static final RowMapper<Delivery> DELIVERY =
      (row, context) ->
          new Delivery(
              row.getLong("seq"),
              row.getString("receiver"),
              new Event(
                  row.getString("event_id"),
                  row.getString("event_type"),
                  row.getString("subject"),
                  Instant.ofEpochMilli(row.getLong("created_ms")),
                  row.getString("body")),
              row.getInt("failures"),
              Columns.instant(row, "due_ms"),
              row.getString("last_error"));

  public SqlOutbox(Database database, Supplier<List<String>> receivers) {
    this(database, receivers, (receiver, event) -> event.subject());
  }

  public boolean hasReceivers() {
    return !receivers.get().isEmpty();
  }

  /** Adds the events in the caller's transaction, for every receiver that is configured now. */
  public void append(Handle transaction, List<Event> events) {
    for (String receiver : receivers.get()) {
      Batch.execute(
          transaction,
          INSERT,
          events,
          (values, event) ->
              values
                  .text(receiver)
                  .text(event.id())
                  .text(event.type())
                  .text(subjects.apply(receiver, event))
                  .text(event.body())
                  .number(event.at().toEpochMilli()));
    }
  }

  @Override
  public List<Delivery> due(String receiver, String address, Instant now, int limit) {
    long nowMs = now.toEpochMilli();
    return database.read(
        handle ->
            handle
                    .select(PAUSED, receiver, nowMs, address)
                    .mapTo(Integer.class)
                    .findOne()
                    .isPresent()
                ? List.of()
                : database
                    .plannedAfresh(handle.select(DUE, receiver, nowMs, limit))
                    .map(DELIVERY)
                    .list());
  }

  @Override
  public void record(List<Delivery> taken, List<Failure> failures) {
    database.write(
        handle -> {
          Batch.execute(handle, DELETE, taken, (values, delivery) -> values.number(delivery.seq()));
          Batch.execute(
              handle,
              FAIL,
              failures,
              (values, failure) ->
                  values
                      .text(Database.storable(failure.error()))
                      .number(Columns.millis(failure.retryAt()))
                      .number(
                          failure.pause() == null ? null : Columns.millis(failure.pause().until()))
                      .text(failure.pause() == null ? null : failure.pause().address())
                      .number(failure.delivery().seq())
                      .number(failure.delivery().failures()));
        });
  }

  @Override
  public List<Delivery> list(Selection selection, int limit) {
    Where match = conditions(selection);
    String sql = "SELECT * FROM outbox" + match.where() + " ORDER BY seq LIMIT " + limit;
    return database.read(handle -> handle.select(sql, match.values()).map(DELIVERY).list());
  }

  @Override
  public int retry(Selection selection, Instant now) {
    Where match = conditions(selection);
    String sql = "UPDATE outbox SET failures = 0, due_ms = " + now.toEpochMilli() + match.where();
    return database.transact(
        handle -> {
          handle.execute(RESUME.formatted(match.where()), match.values());
          return handle.execute(sql, match.values());
        });
  }

  @Override
  public int discard(Selection selection) {
    Where match = conditions(selection);
    return database.transact(
        handle -> handle.execute("DELETE FROM outbox" + match.where(), match.values()));
  }

  private static Where conditions(Selection selection) {
    return new Where()
        .and("receiver = ?", selection.receiver())
        .and("event_id = ?", selection.eventId())
        .andIf(selection.onlyDead(), "due_ms IS NULL");
  }

  @Override
  public List<Depth> depths() {
    String sql =
        """
        SELECT receiver, waiting, total - waiting, created_ms
        FROM (SELECT count(due_ms) AS waiting, count(*) AS total, min(seq) AS first_seq
              FROM outbox GROUP BY receiver) AS counts
        JOIN outbox ON seq = first_seq ORDER BY receiver
        """;
    return database.read(
        handle ->
            handle
                .select(sql)
                .map(
                    (row, context) ->
                        new Depth(
                            row.getString(1),
                            row.getLong(2),
                            row.getLong(3),
                            Instant.ofEpochMilli(row.getLong(4))))
                .list());
  }
}
