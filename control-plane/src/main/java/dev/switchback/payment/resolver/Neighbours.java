package dev.switchback.payment.resolver;

import dev.switchback.payment.Payment;
import dev.switchback.payment.PaymentState;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The other attempts of its kind in the journal that decide what an answer about one is worth. For
 * a refund, read its number for "order": {@link Payment#lock}.
 */
interface Neighbours {
  /**
   * Newest first: attempts for other orders, which its route sent to its channel. They have a
   * channel reference if it has one, and else an order.
   */
  List<Payment> latestOfRoute(Payment payment, List<PaymentState> states, int limit);

  /** The routes that have sent payments to that channel. */
  List<String> routesTo(String channel);

  /** Whether an attempt of any identity has paid its order number on that channel. */
  boolean havePaid(Payment payment, String channel);

  /** Whether its channel knows any payment of its route by another name than the order. */
  boolean haveReferences(Payment payment);

  /** Whether the number by which its provider would be asked is another payment's reference. */
  boolean shareNumber(Payment payment);

  /** Whether another identity has an attempt with its order number. No channel means any. */
  boolean shareOrder(Payment payment, @Nullable String channel);

  /** Whether another identity has an attempt with its key, on any channel. */
  boolean shareKey(Payment payment);

  /** Whether a refund of another order has had this refund's number. Catches up first. */
  boolean reuseNumber(Payment refund);

  /** Waits until the journal has every attempt that was claimed before this call. */
  void catchUp();
}
