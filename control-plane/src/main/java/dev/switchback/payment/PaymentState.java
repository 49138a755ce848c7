package dev.switchback.payment;

import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Where an attempt stands. The moves between states are made by the Redis scripts alone. */
public enum PaymentState {
  IN_FLIGHT(Kind.SENDING),
  UNKNOWN(Kind.UNCONFIRMED),
  PENDING(Kind.PAYABLE),
  SUCCEEDED(Kind.PAID),
  FAILED(Kind.UNPAID),
  CANCELLED(Kind.UNPAID),
  RELEASED(Kind.UNPAID);

  /** As {@code KIND} in transitions.lua, which says what each means. */
  public enum Kind {
    SENDING,
    UNCONFIRMED,
    PAYABLE,
    PAID,
    UNPAID
  }

  private final Kind kind;

  PaymentState(Kind kind) {
    this.kind = kind;
  }

  public static List<PaymentState> that(Predicate<PaymentState> test) {
    return Stream.of(values()).filter(test).toList();
  }

  public Kind kind() {
    return kind;
  }

  public boolean isPaid() {
    return kind == Kind.PAID;
  }

  public boolean isSettled() {
    return kind == Kind.PAID || kind == Kind.UNPAID;
  }

  /** The gateway is done with it, and only news from outside can settle it. */
  public boolean awaitsNews() {
    return kind == Kind.UNCONFIRMED || kind == Kind.PAYABLE;
  }
}
