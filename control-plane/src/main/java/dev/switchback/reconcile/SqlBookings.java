package dev.switchback.reconcile;

import static java.util.Objects.requireNonNull;

import dev.switchback.json.Json;
import dev.switchback.payment.Payment;
import dev.switchback.payment.PaymentState;
import dev.switchback.sql.Columns;
import dev.switchback.sql.Database;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the {@code payments} table by its columns, which is far cheaper than by its records. */
public record SqlBookings(Database database) implements Bookings {
  private static final int ROWS_PER_FETCH = 5000;
  private static final String COLUMNS =
      "attempt, identity, payment_key, order_no, channel, state, amount, currency, created_ms, succeeded_ms, open_conflict, channel_reference";
  private static final String REFUNDS =
      "SELECT attempt, identity, refund_key, refunded_order, channel, state, amount, currency, created_ms, succeeded_ms, open_conflict, refund_reference, record FROM payments WHERE ";

  @Override
  public void forEachSucceeded(String channel, Instant from, Instant until, Visitor visitor) {
    String sql =
        """
        SELECT %s, EXISTS (
            SELECT 1 FROM payments other
            WHERE other.order_no = paid.order_no AND other.attempt <> paid.attempt
          ) OR EXISTS (
            SELECT 1 FROM payments other
            WHERE other.channel_reference = coalesce(paid.channel_reference, paid.order_no)
              AND other.attempt <> paid.attempt)
        FROM payments paid
        WHERE channel = ? AND succeeded_ms >= ? AND succeeded_ms < ? AND kind = 'payment'
        """
            .formatted(COLUMNS);
    database.scan(
        handle ->
            handle
                .select(sql, channel, from.toEpochMilli(), until.toEpochMilli())
                .setFetchSize(ROWS_PER_FETCH)
                .map((row, context) -> Map.entry(booking(row), !row.getBoolean(13)))
                .forEach(found -> visitor.visit(found.getKey(), found.getValue())));
  }

  @Override
  public Map<String, List<Booking>> byNumber(String channel, Collection<String> numbers) {
    Map<String, List<Booking>> named =
        having("channel_reference", numbers).stream()
            .filter(booking -> booking.channel().equals(channel))
            .collect(Collectors.groupingBy(booking -> requireNonNull(booking.channelReference())));
    Set<String> orders = new HashSet<>(numbers);
    named.values().forEach(bookings -> orders.addAll(ordersOf(bookings)));
    Map<String, List<Booking>> byOrder =
        having("order_no", orders).stream()
            .collect(Collectors.groupingBy(booking -> requireNonNull(booking.order())));
    Map<String, List<Booking>> found = new HashMap<>();
    for (String number : numbers) {
      List<Booking> own = withoutClaimed(named.getOrDefault(number, List.of()));
      Set<Booking> attempts = new LinkedHashSet<>(own);
      for (String order : own.isEmpty() ? List.of(number) : ordersOf(own)) {
        attempts.addAll(byOrder.getOrDefault(order, List.of()));
      }
      found.put(number, List.copyOf(attempts));
    }
    return found;
  }

  @Override
  public Map<String, List<Booking>> listedAs(String channel, Collection<String> numbers) {
    return Stream.concat(
            having("channel_reference", numbers).stream(),
            having("order_no", numbers).stream().filter(one -> one.channelReference() == null))
        .filter(booking -> booking.channel().equals(channel))
        .collect(Collectors.groupingBy(booking -> requireNonNull(booking.number())));
  }

  @Override
  public Set<String> withEndedLocks(Collection<String> attempts) {
    if (attempts.isEmpty()) {
      return Set.of();
    }
    String sql = "SELECT record FROM payments WHERE attempt IN " + database.elementsOf("?");
    return database.read(
        handle ->
            handle
                .select(sql, Json.write(attempts))
                .map((row, context) -> Payment.parse(row.getString(1)))
                .filter(Payment::lockEnded)
                .map(Payment::attempt)
                .set());
  }

  @Override
  public boolean hasParts(String channel) {
    String sql = "SELECT 1 FROM order_parts WHERE channel = ? LIMIT 1";
    return database.hasRow(sql, channel);
  }

  @Override
  public Map<String, String> wholesOf(String channel, Collection<String> numbers) {
    String sql =
        "SELECT part, whole FROM order_parts WHERE channel = ? AND part IN "
            + database.elementsOf("?");
    return database.read(
        handle ->
            handle
                .select(sql, channel, Json.write(numbers))
                .map((row, context) -> Map.entry(row.getString(1), row.getString(2)))
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue)));
  }

  /** A success that came before its number was known is no order of its own. */
  private static List<Booking> withoutClaimed(List<Booking> namesakes) {
    List<Booking> claimants =
        namesakes.stream()
            .filter(one -> !one.unseen() || !Objects.equals(one.order(), one.channelReference()))
            .toList();
    return claimants.isEmpty() ? namesakes : claimants;
  }

  private static List<String> ordersOf(List<Booking> bookings) {
    return bookings.stream().map(Booking::order).filter(Objects::nonNull).toList();
  }

  private List<Booking> having(String column, Collection<String> values) {
    if (values.isEmpty()) {
      return List.of();
    }
    String sql =
        "SELECT %s FROM payments WHERE %s IN %s"
            .formatted(COLUMNS, column, database.elementsOf("?"));
    return database.read(
        handle ->
            handle.select(sql, Json.write(values)).map((row, context) -> booking(row)).list());
  }

  @Override
  public Map<String, List<Booking>> refundsOf(String channel, Collection<String> orders) {
    return refundsHaving("refunded_order", orders)
        .filter(refund -> !refund.isOnAChannel() || refund.channel().equals(channel))
        .collect(Collectors.groupingBy(refund -> requireNonNull(refund.order())));
  }

  @Override
  public Map<String, List<Booking>> refundsOnNoChannel(Collection<String> numbers) {
    // Spelt so that no planner goes by the channel, for which it has indexes too.
    String onNoChannel = "length(channel) = 0 AND ";
    return Stream.concat(
            refundsHaving(onNoChannel + "refund_reference", numbers),
            refundsHaving(onNoChannel + "refund_reference IS NULL AND refund_no", numbers))
        .collect(Collectors.groupingBy(refund -> requireNonNull(refund.number())));
  }

  private Stream<Booking> refundsHaving(String column, Collection<String> values) {
    return refunds(column + " IN " + database.elementsOf("?"), Json.write(values)).stream();
  }

  @Override
  public List<Booking> succeededRefunds(
      String channel, Instant from, Instant until, @Nullable Booking after, int limit) {
    return refunds(
        "kind = 'refund' AND channel = ? AND (succeeded_ms, attempt) > (?, ?) AND succeeded_ms < ? ORDER BY succeeded_ms, attempt LIMIT ?",
        channel,
        (after == null ? from : requireNonNull(after.succeededAt())).toEpochMilli(),
        after == null ? "" : after.attempt(),
        until.toEpochMilli(),
        limit);
  }

  private List<Booking> refunds(String condition, Object... values) {
    return database.read(
        handle ->
            handle
                .select(REFUNDS + condition, values)
                .map((row, context) -> booking(row, Payment.parse(row.getString(13)).refund()))
                .list());
  }

  @Override
  public Optional<Instant> refundsGuardedSince() {
    return new SqlRefundGuard(database).since();
  }

  /** For a journal that is known to be small. */
  public List<Booking> all() {
    return database.read(
        handle ->
            handle
                .select("SELECT " + COLUMNS + " FROM payments WHERE kind = 'payment'")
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
    return booking(row, null);
  }

  private static Booking booking(ResultSet row, Payment.@Nullable Refund refund)
      throws SQLException {
    return new Booking(
        row.getString(1),
        row.getString(2),
        row.getString(3),
        row.getString(4),
        row.getString(5),
        row.getString(12),
        PaymentState.valueOf(row.getString(6)),
        Columns.number(row, 7),
        row.getString(8),
        row.getLong(9),
        Columns.instant(row, 10),
        row.getString(11) != null,
        refund);
  }
}
