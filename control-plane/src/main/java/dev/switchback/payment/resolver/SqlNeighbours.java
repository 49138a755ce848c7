package dev.switchback.payment.resolver;

import dev.switchback.payment.Commits;
import dev.switchback.payment.Payment;
import dev.switchback.payment.PaymentState;
import dev.switchback.sql.Database;
import dev.switchback.sql.Where;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Finds a payment's neighbours in the {@code payments} table. */
record SqlNeighbours(Database database, Commits commits) implements Neighbours {
  // A success that the gateway never sent has no route, so it is never among these.
  private static final String LATEST_OF_ROUTE =
      """
      SELECT record FROM payments
      WHERE route = ? AND channel = ? AND order_no <> ? AND state IN
      """;

  @Override
  public List<Payment> latestOfRoute(Payment payment, List<PaymentState> states, int limit) {
    String sql = LATEST_OF_ROUTE + Where.listOf(states) + " ORDER BY created_ms DESC LIMIT ?";
    return database.read(
        handle ->
            handle
                .select(sql, payment.route(), payment.channel(), payment.order(), limit)
                .map((row, context) -> Payment.parse(row.getString(1)))
                .list());
  }

  @Override
  public boolean shareOrder(Payment payment, @Nullable String channel) {
    return anotherIdentityHas(
        payment, new Where().and("order_no = ?", payment.order()).and("channel = ?", channel));
  }

  @Override
  public boolean shareKey(Payment payment) {
    return anotherIdentityHas(payment, new Where().and("payment_key = ?", payment.key()));
  }

  /** A RELEASED attempt counts too: it may have been closed, or the service may call it FAILED. */
  private boolean anotherIdentityHas(Payment payment, Where name) {
    Where match = name.and("identity <> ?", payment.identity());
    String sql = "SELECT 1 FROM payments" + match.where() + " LIMIT 1";
    return database.read(
        handle -> handle.select(sql, match.values()).mapTo(int.class).findOne().isPresent());
  }

  @Override
  public void catchUp() {
    commits.catchUp();
  }
}
