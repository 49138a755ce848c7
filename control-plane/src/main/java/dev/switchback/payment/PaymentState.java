package dev.switchback.payment;

import java.util.List;
import java.util.stream.Stream;

/** Where an attempt stands. The moves between states are made by the Redis scripts alone. */
public enum PaymentState {
  IN_FLIGHT,
  UNKNOWN,
  PENDING,
  SUCCEEDED,
  FAILED,
  CANCELLED,
  RELEASED;

  public static List<PaymentState> open() {
    return Stream.of(values()).filter(state -> !state.isSettled()).toList();
  }

  public boolean isSettled() {
    return this != IN_FLIGHT && !awaitsNews();
  }

  /** The gateway is done with it, and only news from outside can settle it. */
  public boolean awaitsNews() {
    return this == UNKNOWN || this == PENDING;
  }
}
