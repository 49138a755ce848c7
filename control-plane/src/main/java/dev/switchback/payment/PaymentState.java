package dev.switchback.payment;

/** Where an attempt stands. The moves between states are made by the Redis scripts alone. */
public enum PaymentState {
  IN_FLIGHT,
  UNKNOWN,
  PENDING,
  SUCCEEDED,
  FAILED,
  CANCELLED,
  RELEASED;

  public boolean isSettled() {
    return this != IN_FLIGHT && !awaitsNews();
  }

  /** The gateway is done with it, and only news from outside can settle it. */
  public boolean awaitsNews() {
    return this == UNKNOWN || this == PENDING;
  }
}
