package dev.switchback.tally;

import java.util.Locale;

/** What gateways count. One request is counted at most once against a channel. */
public enum Counted {
  /** A repeat got the answer or the status of its earlier attempt. */
  PAYMENT_REPLAYED,
  /** A repeat was refused while the earlier attempt was IN_FLIGHT or UNKNOWN. */
  PAYMENT_REFUSED_UNCONFIRMED,
  /** A repeat was refused because its order was paid, still payable, or in conflict. */
  PAYMENT_REFUSED_LOCKED,
  REFUND_REPLAYED,
  REFUND_REFUSED_UNCONFIRMED,
  REFUND_REFUSED_LOCKED,
  /**
   * A payment got 503 and no attempt, because its route had no channel. It counts against one of
   * those that were out. A gateway counts an order or key once in ten minutes.
   */
  PAYMENT_TURNED_AWAY,
  /**
   * An unguarded write ended in a failure on the channel. These four count requests, at their
   * start.
   */
  WRITE_FAILED,
  /** It was not sent to the channel, and another took it. */
  WRITE_FAILED_OVER,
  /** It was the channel's turn while that was held back, and another took it. */
  WRITE_DIVERTED,
  /** It got 503 because its route had no channel. */
  WRITE_TURNED_AWAY;

  /** As the gateway and the table spell it. */
  public String word() {
    return name().toLowerCase(Locale.ROOT);
  }
}
