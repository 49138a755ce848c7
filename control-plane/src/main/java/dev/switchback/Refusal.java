package dev.switchback;

/** A request that cannot be carried out, with a message written for the person who made it. */
public class Refusal extends RuntimeException {
  public Refusal(String message) {
    super(message);
  }

  public Refusal(String message, Throwable cause) {
    super(message, cause);
  }
}
