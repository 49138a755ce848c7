package dev.switchback.payment.resolver;

import dev.switchback.payment.Commits;
import dev.switchback.payment.Payment;
import dev.switchback.payment.PaymentState;
import dev.switchback.payment.SqlLane;
import dev.switchback.payment.SqlNames;
import dev.switchback.sql.Database;
import dev.switchback.sql.Where;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Finds a payment's neighbours in the {@code payments} table. */
record SqlNeighbours(Database database, Commits commits, Predicate<String> hasReferences)
    implements Neighbours {
  // A success that the gateway never sent has no route, so it is never among these.
  private static final String LATEST_OF_ROUTE =
      "SELECT record FROM payments WHERE route = ? AND %s AND %s AND state IN %s %s LIMIT ?";

  // One step in the index for each route, where DISTINCT would read every payment.
  private static final String ROUTES_TO =
      """
      WITH RECURSIVE found (id) AS (
        SELECT min(route) FROM payments WHERE route IS NOT NULL
        UNION ALL
        SELECT (SELECT min(route) FROM payments WHERE route > found.id)
        FROM found WHERE id IS NOT NULL)
      SELECT id FROM found WHERE (
        SELECT kind FROM payments WHERE route = found.id AND %s %s LIMIT 1) = 'payment'
      """
          .formatted(SqlLane.CHANNEL, SqlLane.NEWEST_FIRST);

  @Override
  public List<Payment> latestOfRoute(Payment payment, List<PaymentState> states, int limit) {
    SqlNames names = SqlNames.of(payment.kind());
    String otherNumber =
        (payment.channelReference() == null ? names.lock() : names.reference()) + " <> ?";
    String sql =
        LATEST_OF_ROUTE.formatted(
            SqlLane.CHANNEL, otherNumber, Where.listOf(states), SqlLane.NEWEST_FIRST);
    String channel = payment.channel();
    return payments(sql, payment.route(), channel, channel, payment.number(), limit);
  }

  @Override
  public List<String> routesTo(String channel) {
    return database.read(
        handle -> handle.select(ROUTES_TO, channel, channel).mapTo(String.class).list());
  }

  @Override
  public boolean havePaid(Payment payment, String channel) {
    // The || keeps the planner on the order's index.
    String sql =
        "SELECT 1 FROM payments WHERE order_no = ? AND channel || '' = ? AND succeeded_ms IS NOT NULL LIMIT 1";
    return database.hasRow(sql, payment.order(), channel);
  }

  @Override
  public boolean haveReferences(Payment payment) {
    SqlNames names = SqlNames.of(payment.kind());
    String sql =
        "SELECT 1 FROM payments WHERE route = ? AND channel = ? AND %s <> %s LIMIT 1"
            .formatted(names.reference(), names.lock());
    return mayHaveReferences(payment) && database.hasRow(sql, payment.route(), payment.channel());
  }

  @Override
  public boolean shareNumber(Payment payment) {
    if (!mayHaveReferences(payment)) {
      return false;
    }
    catchUp();
    String sql =
        "SELECT record FROM payments WHERE %s = ? AND channel = ? LIMIT 100"
            .formatted(SqlNames.of(payment.kind()).reference());
    return payments(sql, payment.number(), payment.channel()).stream()
        .anyMatch(other -> !other.isUnclaimed() && !other.siblings().equals(payment.siblings()));
  }

  /** Redis's list of channels spares payments a look-up. Refunds are too few to need that. */
  private boolean mayHaveReferences(Payment payment) {
    return payment.isRefund() || hasReferences.test(payment.channel());
  }

  @Override
  public boolean reuseNumber(Payment refund) {
    catchUp();
    String sql =
        "SELECT 1 FROM payments WHERE refund_no = ? AND identity = ? AND refunded_order <> ? LIMIT 1";
    return database.hasRow(sql, refund.lock(), refund.identity(), refund.order());
  }

  private List<Payment> payments(String sql, @Nullable Object... values) {
    return database.read(
        handle ->
            handle
                .select(sql, values)
                .map((row, context) -> Payment.parse(row.getString(1)))
                .list());
  }

  @Override
  public boolean shareOrder(Payment payment, @Nullable String channel) {
    // A refund with no channel may have gone to any.
    return anotherIdentityHas(
        payment,
        new Where()
            .and(SqlNames.of(payment.kind()).lock() + " = ?", payment.lock())
            .and("channel IN (?, '')", channel));
  }

  @Override
  public boolean shareKey(Payment payment) {
    return anotherIdentityHas(
        payment, new Where().and(SqlNames.of(payment.kind()).key() + " = ?", payment.key()));
  }

  /** A RELEASED attempt counts too: it may have been closed, or the service may call it FAILED. */
  private boolean anotherIdentityHas(Payment payment, Where name) {
    Where match = name.and("identity <> ?", payment.identity());
    String sql = "SELECT 1 FROM payments" + match.where() + " LIMIT 1";
    return database.hasRow(sql, match.values());
  }

  @Override
  public void catchUp() {
    commits.catchUp();
  }
}
