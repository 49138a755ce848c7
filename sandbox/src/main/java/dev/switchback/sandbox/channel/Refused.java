package dev.switchback.sandbox.channel;

/** A channel said no, and changed nothing. Each protocol has its own code for each reason. */
public final class Refused extends RuntimeException {
  private static final long serialVersionUID = 1;

  public enum Reason {
    INVALID,
    NOT_FOUND,
    NUMBER_USED,
    PAID,
    CLOSED,
    NOT_PAID,
    REFUND_TOO_LARGE,
    FULL
  }

  private final Reason reason;

  public Refused(Reason reason, String message) {
    super(message, null, false, false);
    this.reason = reason;
  }

  public static void unless(boolean isValid, String message) {
    if (!isValid) {
      throw new Refused(Reason.INVALID, message);
    }
  }

  public Reason reason() {
    return reason;
  }
}
