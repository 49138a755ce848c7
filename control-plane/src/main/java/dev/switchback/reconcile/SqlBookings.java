package dev.switchback.reconcile;

import static java.util.Objects.requireNonNull;

import dev.switchback.json.Json;
import dev.switchback.payment.PaymentState;
import dev.switchback.sql.Columns;
import dev.switchback.sql.Database;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** Reads the {@code payments} table by its columns, which is far cheaper than by its records. */
public record SqlBookings(Database database) implements Bookings {
  private static final int ROWS_PER_FETCH = 5000;
  private static final String COLUMNS =
      "attempt, identity, payment_key, order_no, channel, state, amount, currency, created_ms, succeeded_ms, open_conflict";

  @Override
  public void forEachSucceeded(String channel, Instant from, Instant until, Visitor visitor) {
    String sql =
        """
        SELECT %s, (SELECT count(*) FROM payments other WHERE other.order_no = paid.order_no)
        FROM payments paid WHERE channel = ? AND succeeded_ms >= ? AND succeeded_ms < ?
        """
            .formatted(COLUMNS);
    database.scan(
        handle ->
            handle
                .select(sql, channel, from.toEpochMilli(), until.toEpochMilli())
                .setFetchSize(ROWS_PER_FETCH)
                .map((row, context) -> Map.entry(booking(row), row.getLong(12) == 1))
                .forEach(found -> visitor.visit(found.getKey(), found.getValue())));
  }

  @Override
  public Map<String, List<Booking>> byOrder(Collection<String> orders) {
    String sql =
        "SELECT " + COLUMNS + " FROM payments WHERE order_no IN " + database.elementsOf("?");
    return database.read(
        handle ->
            handle
                .select(sql, Json.write(orders))
                .map((row, context) -> booking(row))
                .collect(Collectors.groupingBy(booking -> requireNonNull(booking.order()))));
  }

  /** For a journal that is known to be small. */
  public List<Booking> all() {
    return database.read(
        handle ->
            handle
                .select("SELECT " + COLUMNS + " FROM payments")
                .map((row, context) -> booking(row))
                .list());
  }

  @Override
  public Optional<Instant> firstPaymentAt() {
    return database.read(
        handle ->
            handle
                .select("SELECT min(created_ms) FROM payments")
                .mapTo(Long.class)
                .findOne()
                .map(Instant::ofEpochMilli));
  }

  private static Booking booking(ResultSet row) throws SQLException {
    return new Booking(
        row.getString(1),
        row.getString(2),
        row.getString(3),
        row.getString(4),
        row.getString(5),
        PaymentState.valueOf(row.getString(6)),
        Columns.number(row, 7),
        row.getString(8),
        row.getLong(9),
        Columns.instant(row, 10),
        row.getString(11) != null);
  }
}
