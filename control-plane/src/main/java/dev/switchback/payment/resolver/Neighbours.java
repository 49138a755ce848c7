package dev.switchback.payment.resolver;

import dev.switchback.payment.Payment;
import dev.switchback.payment.PaymentState;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The other payments in the journal that decide what an answer about one payment is worth. */
interface Neighbours {
  /** Newest first: attempts for other orders, which its route sent to its channel. */
  List<Payment> latestOfRoute(Payment payment, List<PaymentState> states, int limit);

  /** Whether another identity has an attempt with its order number. No channel means any. */
  boolean shareOrder(Payment payment, @Nullable String channel);

  /** Whether another identity has an attempt with its key, on any channel. */
  boolean shareKey(Payment payment);

  /** Waits until the journal has every attempt that was claimed before this call. */
  void catchUp();
}
