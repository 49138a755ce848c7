package dev.switchback;

/** The journal cannot vouch for something yet. Repeating the request later is safe. */
public final class Unavailable extends RuntimeException {
  public Unavailable(String message) {
    super(message);
  }
}
