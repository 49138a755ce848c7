package dev.switchback.provider;

/** A call that proved nothing about an order. The message is short and holds no secret. */
public final class ProviderException extends Exception {
  private final Fault fault;

  public ProviderException(Fault fault, String message) {
    super(message);
    this.fault = fault;
  }

  /** The answer is about something else, or gives a state that we do not know. */
  public static ProviderException noKnownState(String subject) {
    return new ProviderException(Fault.DOWN, "the answer gives no known state of the " + subject);
  }

  /** Keeps the thread's interrupt, which catching it has cleared. */
  public static ProviderException interrupted() {
    Thread.currentThread().interrupt();
    return new ProviderException(Fault.INCONCLUSIVE, "interrupted");
  }

  /** An error code from an answer. A provider's own message may echo the request: never show it. */
  public static String code(String text) {
    return text.matches("[\\w.-]{1,64}") ? text : "(no code)";
  }

  public Fault fault() {
    return fault;
  }
}
