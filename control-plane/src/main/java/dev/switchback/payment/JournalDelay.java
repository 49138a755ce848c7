package dev.switchback.payment;

/** The journal cannot vouch for something yet. Repeating the request later is safe. */
public final class JournalDelay extends RuntimeException {
  public JournalDelay(String message) {
    super(message);
  }
}
