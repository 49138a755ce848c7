package dev.switchback.provider;

/** A call that proved nothing about an order. The message is short and holds no secret. */
public final class ProviderException extends Exception {
  private final Fault fault;

  public ProviderException(Fault fault, String message) {
    super(message);
    this.fault = fault;
  }

  public Fault fault() {
    return fault;
  }
}
