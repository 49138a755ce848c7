package dev.switchback.provider;

import dev.switchback.crypto.Digests;
import java.time.Instant;
import java.util.Set;
import java.util.regex.Pattern;

/** The orders that probes ask for and create. */
public final class TestOrders {
  private static final String PREFIX = "SBPROBE";
  private static final String PAID_PREFIX = "hc_";
  private static final int RANDOM_BYTES = 12;
  private static final Pattern PAID =
      Pattern.compile(PAID_PREFIX + "\\p{XDigit}{" + 2 * RANDOM_BYTES + "}");

  /** EXPIRED too: a short lifetime in the configuration is no fault of the provider's. */
  private static final Set<OrderState> UNPAID_AND_NEW =
      Set.of(OrderState.PENDING, OrderState.UNSCANNED, OrderState.EXPIRED);

  private TestOrders() {}

  public static String newNumber() {
    return PREFIX + Digests.randomHex(RANDOM_BYTES);
  }

  /** A trade probe pays it past the gateway, so it is on the statement and not in the journal. */
  public static String newNumberToPay() {
    return PAID_PREFIX + Digests.randomHex(RANDOM_BYTES);
  }

  public static boolean isNumberToPay(String order) {
    return PAID.matcher(order).matches();
  }

  static void trade(Provider provider, Deadline deadline) throws ProviderException {
    String order = newNumber();
    Instant sentBy = Instant.now();
    provider.createTestOrder(order, deadline.remaining());
    OrderState state = provider.query(order, sentBy, deadline.remaining()).state();
    provider.close(order, sentBy, deadline.remaining());
    if (!UNPAID_AND_NEW.contains(state)) {
      throw new ProviderException(Fault.DOWN, "a new test order is " + state);
    }
  }
}
