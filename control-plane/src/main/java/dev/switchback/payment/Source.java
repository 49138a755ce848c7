package dev.switchback.payment;

/** Where news of a payment came from. The state machine believes each to a different degree. */
public enum Source {
  QUERY,
  CLOSE,
  CALLBACK,
  REPORT,
  STATEMENT,
  OPERATOR
}
