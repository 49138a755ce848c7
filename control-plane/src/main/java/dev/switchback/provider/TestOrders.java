package dev.switchback.provider;

import dev.switchback.crypto.Digests;
import java.time.Instant;

/** The orders that probes ask for and create. */
public final class TestOrders {
  private static final String PREFIX = "SBPROBE";

  private TestOrders() {}

  public static String newNumber() {
    return PREFIX + Digests.randomHex(12);
  }

  static void trade(Provider provider, Deadline deadline) throws ProviderException {
    String order = newNumber();
    Instant sentBy = Instant.now();
    provider.createTestOrder(order, deadline.remaining());
    OrderState state = provider.query(order, sentBy, deadline.remaining()).state();
    provider.close(order, sentBy, deadline.remaining());
    if (state != OrderState.PENDING && state != OrderState.UNSCANNED) {
      throw new ProviderException(Fault.DOWN, "a new test order is " + state);
    }
  }
}
